import { readsAsName } from '../../diagnostics/keys.ts';
import type { Variables } from '../places.ts';
import { HclFault } from './fault.ts';
import type { BinaryOperator, Expression, Loop, Span, Step } from './syntax.ts';
import { asBool, asNumber, asString, isList, isObject, typeOf, type Value } from './values.ts';

/** Enough for any file within the size limit that does not multiply itself with loops. */
const MOST_WORK = 5_000_000;
const CHARACTERS_A_STEP = 4;
const COST_OF_A_FAULT = 100;

type Of<Type extends Expression['type']> = Extract<Expression, { type: Type }>;
type Arithmetic = Exclude<BinaryOperator, '&&' | '||' | '==' | '!='>;

const ARITHMETIC: Readonly<Record<Arithmetic, (left: number, right: number) => number | boolean>> = {
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '%': (left, right) => left % right,
};

interface Scope {
  /** Without it, there is no `env()`. */
  readonly env?: Variables;
  /** The variables of the enclosing loops. */
  readonly lookUp: (name: string) => Value | undefined;
}

/** Evaluates constant expressions, with one budget of work for them all. It keeps and logs no value. */
export class Evaluator {
  #work = 0;

  /** Throws an HclFault. */
  evaluate(expression: Expression, env?: Variables): Value {
    return this.#value(expression, { env, lookUp: () => undefined });
  }

  #value(node: Expression, scope: Scope): Value {
    this.#spend(1, node);
    switch (node.type) {
      case 'literal':
        return finite(node.value, node);
      case 'variable':
        return variable(node, scope);
      case 'call':
        return this.#call(node, scope);
      case 'tuple':
        return node.items.map((item) => this.#value(item, scope));
      case 'object':
        return this.#object(node, scope);
      case 'wrapped':
        return this.#value(node.inner, scope);
      case 'template':
        return node.parts.map((part) => this.#string(part, scope)).join('');
      case 'template_loop':
        return Array.from(this.#turns(node.loop, scope), (turn) => this.#string(node.body, turn)).join('');
      case 'unary':
        if (node.operator === '!') return !this.#bool(node.operand, scope);
        return 0 - this.#number(this.#value(node.operand, scope), node.operand);
      case 'operations':
        return this.#operations(node, scope);
      case 'conditional':
        return this.#conditional(node, scope);
      case 'traversal':
        return this.#traverse(this.#value(node.source, scope), node.steps, node, scope);
      case 'for':
        return this.#for(node, scope);
    }
  }

  #spend(work: number, span: Span): void {
    this.#work += work;
    if (this.#work > MOST_WORK)
      throw new HclFault('too_costly', 'The expressions take too much work to evaluate.', span);
  }

  #string(node: Expression, scope: Scope): string {
    const text = converted(this.#value(node, scope), asString, 'text', node);
    this.#spend(text.length / CHARACTERS_A_STEP, node);
    return text;
  }

  #number(value: Value, span: Span): number {
    if (typeof value === 'string') this.#spend(value.length / CHARACTERS_A_STEP, span);
    return converted(value, asNumber, 'a number', span);
  }

  #bool(node: Expression, scope: Scope): boolean {
    return converted(this.#value(node, scope), asBool, 'true or false', node);
  }

  #call(node: Of<'call'>, scope: Scope): string {
    if (node.name !== 'env' || !scope.env) {
      throw new HclFault('unknown_function', 'The only function is env(), and only inside a provider block.', node);
    }
    const given = node.args.map((argument) => this.#value(argument, scope));
    const [name, ...extra] = node.expands ? given.flat() : given;
    if (typeof name !== 'string' || extra.length > 0) {
      throw new HclFault('wrong_arguments', 'env() takes one string: the name of a variable.', node);
    }
    this.#spend(name.length / CHARACTERS_A_STEP, node);
    const value = Object.hasOwn(scope.env, name) ? scope.env[name] : undefined;
    if (value !== undefined) return value;
    const shown = node.args[0]?.type === 'literal' && readsAsVariable(name) ? name : 'that is named here';
    throw new HclFault('unset_variable', `The environment variable ${shown} is not set.`, node);
  }

  #object({ items }: Of<'object'>, scope: Scope): Value {
    const object = new Map<string, Value>();
    for (const { key, value } of items) {
      const name = this.#string(key, scope);
      if (object.has(name)) throw new HclFault('duplicate_key', 'This key is already set in this object.', key);
      object.set(name, this.#value(value, scope));
    }
    return object;
  }

  #operations({ first, rest }: Of<'operations'>, scope: Scope): Value {
    let left = this.#value(first, scope);
    for (const { operator, operand } of rest) {
      if (operator === '&&' || operator === '||') {
        const known = converted(left, asBool, 'true or false', first);
        left = known === (operator === '||') ? known : this.#bool(operand, scope);
      } else if (operator === '==' || operator === '!=') {
        left = this.#equal(left, this.#value(operand, scope), operand) === (operator === '==');
      } else {
        const right = this.#number(this.#value(operand, scope), operand);
        left = finite(ARITHMETIC[operator](this.#number(left, first), right), operand);
      }
    }
    return left;
  }

  /** Loops can share one list many times over, so comparing is paid for as it goes. */
  #equal(one: Value, other: Value | undefined, span: Span): boolean {
    this.#spend(typeof one === 'string' ? 1 + one.length / CHARACTERS_A_STEP : 1, span);
    if (other === undefined) return false;
    if (isList(one) && isList(other)) {
      return one.length === other.length && one.every((item, index) => this.#equal(item, other[index], span));
    }
    if (!isObject(one) || !isObject(other)) return one === other;
    for (const [key, item] of one) if (!this.#equal(item, other.get(key), span)) return false;
    return one.size === other.size;
  }

  /** The result that is not chosen may fail, but if it has a value then the two must share a type. */
  #conditional(node: Of<'conditional'>, scope: Scope): Value {
    const [chosen, passedOver] = this.#bool(node.test, scope) ? [node.yes, node.no] : [node.no, node.yes];
    const value = this.#value(chosen, scope);
    let other: Value = null;
    try {
      other = this.#value(passedOver, scope);
    } catch (failure) {
      if (!(failure instanceof HclFault)) throw failure;
      this.#spend(COST_OF_A_FAULT, node);
    }
    if (value === null || other === null || typeOf(value) === typeOf(other)) return value;
    const areSimple = typeof value !== 'object' && typeof other !== 'object';
    if (areSimple && [value, other].some((result) => typeof result === 'string')) {
      return converted(value, asString, 'text', chosen);
    }
    throw new HclFault('wrong_type', `One result is ${typeOf(value)} and the other is ${typeOf(other)}.`, node);
  }

  #traverse(source: Value, steps: readonly Step[], span: Span, scope: Scope): Value {
    return steps.reduce((value: Value, step): Value => {
      if (step.type === 'splat') {
        const items = isList(value) ? value : value === null ? [] : [value];
        this.#spend(1 + items.length, span);
        return items.map((item) => this.#traverse(item, step.each, span, scope));
      }
      let found: Value | undefined;
      if (isObject(value)) found = value.get(this.#string(step.key, scope));
      if (isList(value) && step.type === 'index') found = value[this.#number(this.#value(step.key, scope), step.key)];
      if (found === undefined)
        throw new HclFault('no_such_item', `There is no such item in ${typeOf(value)}.`, step.key);
      return found;
    }, source);
  }

  /** An object is gone through in the order of its keys. */
  *#turns({ keyName, valueName, collection }: Loop, scope: Scope): Generator<Scope> {
    const items = this.#value(collection, scope);
    if (!isList(items) && !isObject(items)) {
      throw new HclFault('wrong_type', `A for needs a list or an object, not ${typeOf(items)}.`, collection);
    }
    const entries = isList(items) ? items.entries() : [...items].sort(([one], [other]) => (one < other ? -1 : 1));
    for (const [key, value] of entries) {
      this.#spend(1, collection);
      yield { ...scope, lookUp: (name) => (name === valueName ? value : name === keyName ? key : scope.lookUp(name)) };
    }
  }

  #for({ loop, key, value, groups, filter }: Of<'for'>, scope: Scope): Value {
    const list: Value[] = [];
    const grouped = new Map<string, Value[]>();
    for (const turn of this.#turns(loop, scope)) {
      if (filter && !this.#bool(filter, turn)) continue;
      let group = list;
      if (key) {
        const name = this.#string(key, turn);
        if (!groups && grouped.has(name)) throw new HclFault('duplicate_key', 'Two items give the same key.', key);
        group = grouped.get(name) ?? [];
        grouped.set(name, group);
      }
      group.push(this.#value(value, turn));
    }
    if (!key) return list;
    return groups ? grouped : new Map(Array.from(grouped, ([name, [only = null]]) => [name, only]));
  }
}

/** The name is not shown: it is often a value that lacks its quotes. */
function variable(node: Of<'variable'>, scope: Scope): Value {
  const value = scope.lookUp(node.name);
  if (value !== undefined) return value;
  throw new HclFault('no_variables', 'There are no variables in this file. If this is text, put it in quotes.', node);
}

function finite(value: Value, span: Span): Value {
  if (typeof value !== 'number' || Number.isFinite(value)) return value;
  throw new HclFault('not_finite', 'This gives a number that is too large, or divides by zero.', span);
}

function converted<To>(value: Value, convert: (value: Value) => To | undefined, wanted: string, span: Span): To {
  const result = convert(value);
  if (result !== undefined) return result;
  throw new HclFault('wrong_type', `This is ${typeOf(value)} that cannot be used as ${wanted}.`, span);
}

/** People put the key itself in `env("…")`. */
function readsAsVariable(name: string): boolean {
  return readsAsName(name) || (name.length <= 80 && name.split('_').every((word) => /^[A-Z\d]{0,15}$/.test(word)));
}
