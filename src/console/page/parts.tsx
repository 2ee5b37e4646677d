// The pieces that several pages are made of.
import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { visible } from './format.ts';
import type { Remote } from './remote.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';
interface Holder {
  readonly children?: ComponentChildren;
}

export function Badge({ tone, children }: Holder & { tone: Tone }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** One of Reins's sentences, in which backticks mark code. */
export function Prose({ text }: { text: string }) {
  const parts = visible(text.replaceAll('\n', ' ')).split('`');
  return <>{parts.map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}

export function Notice({ tone, children }: Holder & { tone: Tone }) {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

export function Failure({ of }: { of?: Error }) {
  if (!of) return null;
  return (
    <Notice tone="bad">
      <Prose text={of.message} />
    </Notice>
  );
}

export function Empty({ title, text, children }: Holder & { title: string; text: string }) {
  return (
    <div class="empty">
      <p class="title">{title}</p>
      <p>
        <Prose text={text} />
      </p>
      {children}
    </div>
  );
}

/** The data once it is there. A later failure is shown above the last that came. */
export function Loaded<Data>(props: { remote: Remote<Data>; what: string; children(data: Data): ComponentChildren }) {
  const { data, failure } = props.remote;
  return (
    <>
      <Failure of={failure} />
      {data !== undefined && props.children(data)}
      {data === undefined && !failure && (
        <p class="loading" role="status">
          Loading {props.what}…
        </p>
      )}
    </>
  );
}

export function PageHead({ title, text, children }: Holder & { title: ComponentChildren; text?: ComponentChildren }) {
  return (
    <div class="page-head">
      <div>
        <h1>{title}</h1>
        {text && <p>{text}</p>}
      </div>
      <div class="controls">{children}</div>
    </div>
  );
}

export function Card({ title, aside, children }: Holder & { title: string; aside?: ComponentChildren }) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <div class="card-head">
        <h2 id={id}>{title}</h2>
        {aside && <div class="controls">{aside}</div>}
      </div>
      {children}
    </section>
  );
}

/** Content that may not fit, and that the keyboard can then scroll. */
export function Scroller({ label, kind = '', children }: Holder & { label: string; kind?: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take the focus
    <section class={`scroller ${kind}`} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

/** A heading that starts with `~` is left out of a narrow window, as are the cells of class `wide`. One with `>` is of numbers. */
export function Table({ headings, kind, children }: Holder & { headings: readonly string[]; kind?: string }) {
  const classOf = (heading: string) =>
    `${heading.includes('~') ? 'wide' : ''} ${heading.includes('>') ? 'number' : ''}`;
  return (
    <table class={kind}>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th key={heading} scope="col" class={classOf(heading)}>
              {heading.replace(/^[~>]+/, '')}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

/** Entries without a value are left out. */
export function Facts({ entries, kind = '' }: { entries: Record<string, ComponentChildren>; kind?: string }) {
  const given = Object.entries(entries).filter(([, value]) => value || value === 0);
  return (
    <dl class={`facts ${kind}`}>
      {given.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{typeof value === 'string' ? visible(value) : value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface Choice {
  readonly label: string;
  /** Undefined stands for the first of `options`. */
  readonly value: string | undefined;
  readonly options: readonly (readonly [value: string, name: string])[];
  onChoose(value: string): void;
}

/** A value that is not among the options, as from a link, is added to them. */
export function Select({ label, options, value = options[0]?.[0] ?? '', onChoose }: Choice) {
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  const isSet = options[0]?.[0] === '' && value !== '';
  return (
    <select
      aria-label={label}
      class={isSet ? 'set' : ''}
      value={value}
      onChange={(event) => onChoose(event.currentTarget.value)}
    >
      {all.map(([each, name]) => (
        <option key={each} value={each}>
          {visible(name)}
        </option>
      ))}
    </select>
  );
}

export function Toggle({ isOn, onToggle, children }: Holder & { isOn: boolean; onToggle(isOn: boolean): void }) {
  return (
    <label class="toggle">
      <input type="checkbox" checked={isOn} onChange={(event) => onToggle(event.currentTarget.checked)} />
      {children}
    </label>
  );
}

/** The browser's own modal, which holds the focus, closes on Escape and gives the focus back. */
export function Dialog({ title, kind, onClose, children }: Holder & { title: string; kind: string; onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: a click on the backdrop does what Escape does
    <dialog
      ref={dialog}
      class={kind}
      aria-labelledby={id}
      onClose={onClose}
      onClick={({ target }) => target === dialog.current && close()}
    >
      <div class="dialog-body">
        <div class="dialog-head">
          <h2 id={id}>{title}</h2>
          <button type="button" class="quiet" aria-label="Close" onClick={close}>
            ✕
          </button>
        </div>
        {children}
      </div>
    </dialog>
  );
}
