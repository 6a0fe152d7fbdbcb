// Asks the compiler what each procedure takes and gives, as JSON Schema with the comments of the source.
import path from 'node:path';
import { API, SymbolFlags, TypeFlags } from 'typescript/sync';

const ROUTER = path.resolve('server/api/router.ts');
const PRIMITIVES = [
  ['string', TypeFlags.StringLike],
  ['number', TypeFlags.NumberLike],
  ['boolean', TypeFlags.BooleanLike],
  ['null', TypeFlags.Null],
];
const ABSENT = TypeFlags.Undefined | TypeFlags.Void | TypeFlags.Never;

/** `names` are those of the procedures, such as jobs.list. Gives the `Types` of server/api/rest/openapi.ts. */
export function readTypes(names) {
  const api = new API({ cwd: process.cwd() });
  try {
    const program = api.createProgram([ROUTER], api.parseConfigFile('tsconfig.json').options);
    const { checker } = program.getProject();
    const reader = new SchemaReader(checker);
    const exports = checker.getExportsOfModule(checker.getSymbolOfSourceFile(ROUTER));
    const member = (symbol, name) => checker.getTypeOfSymbol(symbol).getProperty(name);
    const appRouter = exports.find(({ name }) => name === 'appRouter');
    const procedures = names.map((name) => {
      const procedure = name.split('.').reduce(member, appRouter);
      const [input, output] = ['input', 'output'].map((side) =>
        reader.schemaOf(checker.getTypeOfSymbol(['_def', '$types', side].reduce(member, procedure))),
      );
      return [name, { description: reader.commentOn(procedure), input, output }];
    });
    return { procedures: Object.fromEntries(procedures), schemas: reader.schemas };
  } finally {
    api.close();
  }
}

class SchemaReader {
  /** Of the types that have a name. */
  schemas = {};
  #names = new Map();

  constructor(checker) {
    this.checker = checker;
  }

  commentOn(symbol) {
    return (symbol && this.checker.getDocumentationCommentOfSymbol(symbol).replace(/\s+/g, ' ')) || undefined;
  }

  /** Undefined for void. */
  schemaOf(type) {
    if (type.flags & ABSENT) return undefined;
    if (type.flags & (TypeFlags.Any | TypeFlags.Unknown)) return {};
    const [primitive] = PRIMITIVES.find(([, flag]) => type.flags & flag) ?? [];
    if (primitive) return type.isLiteralType() ? { type: primitive, enum: [type.value] } : { type: primitive };
    if (type.isUnionType()) return this.#union(type.getTypes());
    if (this.checker.isArrayType(type) || this.checker.isTupleType(type)) {
      return { type: 'array', items: this.schemaOf(type.getNumberIndexType()) ?? {} };
    }
    const symbol = type.getAliasSymbol() ?? type.getSymbol();
    const isGeneric =
      type.getAliasTypeArguments().length || (type.isTypeReference() && type.getTarget().id !== type.id);
    return symbol && !isGeneric && /^[A-Z]/.test(symbol.name) ? this.#reference(type, symbol) : this.#object(type);
  }

  #union(types) {
    const parts = types.flatMap((type) => this.schemaOf(type) ?? []);
    const primitives = PRIMITIVES.flatMap(([type]) => {
      const alike = parts.filter((part) => part.type === type);
      const values = alike.flatMap((part) => part.enum ?? []);
      const isClosed = values.length === alike.length && !(type === 'boolean' && values.length === 2);
      return alike.length ? { type, ...(isClosed && { enum: values }) } : [];
    });
    const anyOf = [...parts.filter((part) => !PRIMITIVES.some(([type]) => part.type === type)), ...primitives];
    if (anyOf.length > 1 && anyOf.every((part) => Object.keys(part).join() === 'type')) {
      return { type: anyOf.map(({ type }) => type) };
    }
    return anyOf.length > 1 ? { anyOf } : anyOf[0];
  }

  #reference(type, symbol) {
    if (!this.#names.has(type.id)) {
      let name = symbol.name;
      for (let count = 2; name in this.schemas; count++) name = `${symbol.name}${count}`;
      this.#names.set(type.id, name);
      // The name is taken before the members are read, since one of them may be of this type.
      this.schemas[name] = {};
      this.schemas[name] = { description: this.commentOn(symbol), ...this.#object(type) };
    }
    return { $ref: `#/components/schemas/${this.#names.get(type.id)}` };
  }

  #object(type) {
    const properties = {};
    const required = [];
    for (const symbol of type.getProperties()) {
      const schema = this.schemaOf(this.checker.getTypeOfSymbol(symbol));
      if (!schema) continue;
      properties[symbol.name] = { ...schema, description: this.commentOn(symbol) };
      if (!(symbol.flags & SymbolFlags.Optional)) required.push(symbol.name);
    }
    const others = type.getStringIndexType() ?? type.getNumberIndexType();
    return { type: 'object', properties, required, additionalProperties: others && this.schemaOf(others) };
  }
}
