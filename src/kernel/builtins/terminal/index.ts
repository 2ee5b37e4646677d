import type { Approval, Configure } from '../../protocol.ts';
import { printable } from '../../text.ts';
import { Keyboard } from './keyboard.ts';
import { paint, Screen } from './screen.ts';

/** The frontend on this process's own terminal. It takes the keyboard only when it is first asked for input. */
export const configure: Configure<unknown> = ({ kernel }) => {
  const screen = new Screen();
  let keyboard: Keyboard | undefined;
  let isIdle = false;
  function keys(): Keyboard {
    screen.endLine();
    keyboard ??= new Keyboard(() => (isIdle ? keyboard?.close() : void kernel.interrupt({})));
    return keyboard;
  }

  return {
    events({ events }) {
      for (const event of events) screen.show(event);
      return {};
    },
    async input(_params, { signal }) {
      isIdle = true;
      const text = await keys().prompt(paint('bold', '> '), signal);
      isIdle = false;
      return { text };
    },
    async approve(item, { signal }) {
      screen.showRequest(item);
      screen.line(
        paint(
          'dim',
          'y: yes, once. a: always this tool, for this session. Anything else is no, and tells the model why.',
        ),
      );
      return approvalOf(await keys().question(paint('yellow', 'Allow? [y/a/N] '), signal));
    },
    async answer({ question }, { signal }) {
      screen.line(printable(question));
      return { text: (await keys().question(paint('yellow', '? '), signal)) ?? '' };
    },
    close: () => keyboard?.close(),
  };
};

function approvalOf(typed = ''): Approval {
  const answer = typed.trim();
  if (/^y(?:es)?$/i.test(answer)) return { decision: 'allow' };
  if (/^a(?:lways)?$/i.test(answer)) return { decision: 'allow', scope: 'session' };
  return { decision: 'deny', reason: /^(?:no?)?$/i.test(answer) ? undefined : `They said: ${answer}` };
}
