import { z } from 'zod';
import { configurationFile } from '../../model/configuration/schema';
import { jobFile } from '../../model/job-file';
import { resourceFile } from '../../model/resource';
import { templateShape } from '../../model/template';
import { workflowShape } from '../../model/workflow-file';

const SCHEMAS = {
  job: jobFile,
  workflow: workflowShape,
  template: templateShape,
  resource: resourceFile,
  config: configurationFile.extend({ resources: z.array(resourceFile).optional() }),
};

export function schema(kind: keyof typeof SCHEMAS): void {
  const json = z.toJSONSchema(SCHEMAS[kind], { io: 'input', override: allowShortForms });
  console.log(JSON.stringify({ title: `gridbroker ${kind} file`, ...json }, null, 2));
}

/** zod describes only the long form of a field that is preprocessed, such as a list that may be its only item. */
function allowShortForms({ zodSchema, jsonSchema }: { zodSchema: unknown; jsonSchema: Record<string, unknown> }): void {
  if (!(zodSchema instanceof z.ZodPipe && zodSchema.in instanceof z.ZodTransform)) return;
  const long = { ...jsonSchema };
  for (const key of Object.keys(long)) delete jsonSchema[key];
  if (zodSchema.out instanceof z.ZodArray) jsonSchema.anyOf = [long, long.items];
}
