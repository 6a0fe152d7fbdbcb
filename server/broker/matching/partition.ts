import { type Ad, ANY_KEY, type Expression, printExpression } from '../../classad';
import { obtain } from './obtain';

/** A node in a tree of texts. Most have one child and neighbouring ads take the same path, so the latest is at hand. */
class Node {
  /** Of the class whose path ends here. */
  number = -1;
  private latestText = '';
  private latest: Node | undefined = undefined;
  private children: Map<string, Node> | undefined = undefined;

  child(text: string): Node {
    if (this.latest) {
      if (text === this.latestText) return this.latest;
      this.children ??= new Map([[this.latestText, this.latest]]);
    }
    this.latestText = text;
    this.latest = this.children ? obtain(this.children, text, newNode) : newNode();
    return this.latest;
  }
}

const newNode = (): Node => new Node();

/** Where the ads of one layout have the attributes, and the node from which their paths go on. */
interface Route {
  start: Node;
  positions: number[];
}

/** Sorts ads into classes, numbered from 0: two are in one class if they define some attributes in the same words. */
export class Partition {
  size = 0;
  private readonly root = new Node();
  private readonly routes = new WeakMap<Ad['layout'], Route>();

  constructor(private readonly keys: readonly string[]) {}

  /** `extra` is one more expression that must be the same. */
  classOf({ layout, expressions }: Ad, extra?: Expression): number {
    const { start, positions } = obtain(this.routes, layout, this.route);
    let node = extra ? start.child(printExpression(extra)) : start;
    for (let at = 0; at < positions.length; at++) {
      node = node.child(printExpression(expressions[positions[at] as number] as Expression));
    }
    if (node.number < 0) node.number = this.size++;
    return node.number;
  }

  private readonly route = ({ names, positions }: Ad['layout']): Route => {
    const isWhole = this.keys.includes(ANY_KEY);
    const present = isWhole ? names : this.keys.filter((key) => positions.has(key));
    return {
      start: this.root.child(present.join('\0')),
      positions: present.map((key, position) => (isWhole ? position : (positions.get(key) as number))),
    };
  };
}
