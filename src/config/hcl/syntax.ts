// The tree of HCL's native syntax. It keeps parentheses and template wrappers, since the rule for secrets is about
// how a value is written.
import { readsAsName } from '../../diagnostics/keys.ts';

/** Offsets in the text, in UTF-16 units. `to` is just past the last character. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export interface Name extends Span {
  readonly name: string;
}

/** Anything shorter, such as `k8s`, is too short to be a key. */
const SHORTEST_HIDDEN = 12;

/** A label or an argument's name, as a diagnostic shows it. One that could be a value in the wrong place is not shown. */
export const shownName = (name: string) => (name.length < SHORTEST_HIDDEN || readsAsName(name) ? name : '<name>');

export interface Body {
  /** Both in the order of the text. No two attributes share a name. */
  readonly attributes: readonly Attribute[];
  readonly blocks: readonly Block[];
}

/** Its span is that of its name. */
export interface Attribute extends Name {
  readonly value: Expression;
}

/** Its span is that of its type, which `name` holds. */
export interface Block extends Name, Body {
  readonly labels: readonly Name[];
}

export type BinaryOperator = '||' | '&&' | '==' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | '%';

export interface ObjectItem {
  /** A bare name is already a string literal here. */
  readonly key: Expression;
  readonly value: Expression;
}

/** `.*` takes only the attribute steps that follow it; `[*]` takes all. */
export type Step =
  | { readonly type: 'attribute' | 'index'; readonly key: Expression }
  | { readonly type: 'splat'; readonly each: readonly Step[] };

export interface Loop {
  readonly keyName?: string;
  readonly valueName: string;
  readonly collection: Expression;
}

export type Expression = Span &
  (
    | { readonly type: 'literal'; readonly value: string | number | boolean | null }
    | { readonly type: 'variable'; readonly name: string }
    | { readonly type: 'call'; readonly name: string; readonly args: readonly Expression[]; readonly expands: boolean }
    | { readonly type: 'tuple'; readonly items: readonly Expression[] }
    | { readonly type: 'object'; readonly items: readonly ObjectItem[] }
    /** Parentheses, or a template that is one interpolation and so keeps its value's type. */
    | { readonly type: 'wrapped'; readonly inner: Expression }
    | { readonly type: 'template'; readonly parts: readonly Expression[] }
    | { readonly type: 'template_loop'; readonly loop: Loop; readonly body: Expression }
    | { readonly type: 'unary'; readonly operator: '-' | '!'; readonly operand: Expression }
    /** Operators of one precedence, applied from the left. A flat list, so that a long sum is not a deep tree. */
    | {
        readonly type: 'operations';
        readonly first: Expression;
        readonly rest: readonly { readonly operator: BinaryOperator; readonly operand: Expression }[];
      }
    | { readonly type: 'conditional'; readonly test: Expression; readonly yes: Expression; readonly no: Expression }
    | { readonly type: 'traversal'; readonly source: Expression; readonly steps: readonly Step[] }
    | {
        readonly type: 'for';
        readonly loop: Loop;
        /** Present if it makes an object. */
        readonly key?: Expression;
        readonly value: Expression;
        readonly groups: boolean;
        readonly filter?: Expression;
      }
  );

/** A body that is decoded later, with the text that its spans point into. Plain data. */
export interface KeptBody extends Body {
  readonly file?: string;
  readonly text: string;
  /** Where a fault of the whole body is shown. */
  readonly header: Span;
}
