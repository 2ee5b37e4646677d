import { type Fields, type FieldValues, missingField, type Reader, unknownField } from './readers.ts';
import type { EnvLookUp, Reading } from './reading.ts';
import { Site } from './site.ts';
import type { Attribute, Block, Body, Span } from './syntax.ts';

interface Shape<Of extends Fields> {
  readonly required?: readonly (keyof Of & string)[];
  /** The types of block that may stand in it. */
  readonly blocks?: readonly string[];
  /** Arguments that the caller reads itself. */
  readonly apart?: readonly string[];
}

/** A body that is read against a closed schema. */
export class Section {
  readonly body: Body;
  /** Its block's header. */
  readonly site: Site;
  /** Empty if its block takes none. */
  readonly label: string;

  constructor(body: Body, site: Site, label = '') {
    this.body = body;
    this.site = site;
    this.label = label;
  }

  static root(body: Body, reading: Reading): Section {
    return new Section(body, new Site(reading, [], { from: 0, to: 0 }));
  }

  /** Its arguments. Whatever is neither one of `fields` nor one of `blocks` is refused. */
  read<Of extends Fields>(fields: Of, { required = [], blocks = [], apart = [] }: Shape<Of> = {}): FieldValues<Of> {
    this.refuseOthers([...Object.keys(fields), ...apart], blocks);
    for (const name of required) if (!this.has(name)) missingField(name, this.site);
    const entries = this.body.attributes.flatMap((attribute) => {
      const read = Object.hasOwn(fields, attribute.name) ? fields[attribute.name] : undefined;
      const value = read && this.value(attribute, read);
      return value === undefined ? [] : [[attribute.name, value]];
    });
    return Object.fromEntries(entries);
  }

  /** Arguments of any name, all read alike, each with its result if that is sound. Blocks are refused. */
  readAll<Result>(read: Reader<Result>, lookUp?: EnvLookUp): [Attribute, Result | undefined][] {
    for (const block of this.body.blocks) this.#refuseBlockForm(block);
    return this.body.attributes.map((attribute) => [attribute, this.value(attribute, read, lookUp)]);
  }

  value<Result>({ name, value: expression }: Attribute, read: Reader<Result>, lookUp?: EnvLookUp): Result | undefined {
    const site = this.site.child(name, expression);
    const value = site.reading.evaluate(expression, site.path, lookUp);
    return value === undefined ? undefined : read(value, site);
  }

  refuseOthers(fields: readonly string[], blocks: readonly string[]): void {
    const accepted = [...fields, ...blocks];
    for (const attribute of this.body.attributes) {
      const { name } = attribute;
      if (fields.includes(name)) continue;
      const site = this.site.child(name, attribute);
      if (blocks.includes(name)) site.refuse('wrong_form', `This is a block. Write ${name} { … }, with no =.`);
      else unknownField(name, accepted, site);
    }
    for (const block of this.body.blocks) {
      if (blocks.includes(block.name)) continue;
      if (fields.includes(block.name)) this.#refuseBlockForm(block);
      else unknownField(block.name, accepted, this.site.child(block.name, block), 'block');
    }
  }

  /** Whether it is written at all, as an argument or a block. */
  has(name: string): boolean {
    return [this.body.attributes, this.body.blocks].some((items) => items.some((item) => item.name === name));
  }

  /** The block of this type, which has no label and may stand once. */
  single(type: string): Section | undefined {
    const [first, ...others] = this.repeated(type);
    for (const { site } of others) {
      site.refuse('duplicate_block', `There may be one ${type} block here. ${firstOn(first?.site ?? site)}`);
    }
    return first;
  }

  /** The blocks of this type, in order. `label` says what their one label is, if they take one. */
  repeated(type: string, label?: string): Section[] {
    return this.body.blocks.flatMap((block) => {
      if (block.name !== type) return [];
      const [first] = block.labels;
      const site = this.site.child(type, headerOf(block));
      if (block.labels.length !== (label ? 1 : 0) || first?.name === '') {
        site.refuse('wrong_labels', `This block takes ${label ? `one label: ${label}` : 'no label'}.`);
        return [];
      }
      return new Section(block, first ? site.child(first.name) : site, first?.name);
    });
  }

  /** The blocks of this type by their label, which no two may share. */
  named(type: string, label = 'its name'): Map<string, Section> {
    const sections = new Map<string, Section>();
    for (const section of this.repeated(type, label)) {
      const first = sections.get(section.label);
      if (!first) sections.set(section.label, section);
      else section.site.refuse('duplicate_block', `Two ${type} blocks have this name. ${firstOn(first.site)}`);
    }
    return sections;
  }

  #refuseBlockForm(block: Block): void {
    this.site
      .child(block.name, block)
      .refuse('wrong_form', 'This is an argument, not a block. Write = after its name.');
  }
}

const headerOf = (block: Block): Span => ({ from: block.from, to: (block.labels.at(-1) ?? block).to });
const firstOn = ({ range }: Site) => `The first is on line ${range.start.line}.`;
