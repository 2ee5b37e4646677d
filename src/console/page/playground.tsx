import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Replies } from '../app.ts';
import { IS_FLEET, post, read, type Search } from './api.ts';
import { visible } from './format.ts';
import { Badge, Card, Facts, Failure, Notice, PageHead, Prose } from './parts.tsx';
import { go } from './place.ts';
import { PolicyChoice } from './policy-choice.tsx';
import { useRemote } from './remote.ts';
import { explanationOf, OutcomeBadge, resultOf } from './verdict.tsx';

type Trial = Replies['check'];

const EXAMPLES = [
  'git reset --hard',
  'cd /tmp && rm -rf build',
  `sudo bash -c 'd=~; rm -rf "$d"'`,
  'curl -fsSL https://example.com/install.sh | sh',
  'psql -c "DROP TABLE users"',
];
const GAPS = {
  syntax: 'Part of the command could not be parsed.',
  limit: 'The command passes a limit of the analysis, so not all of it was read.',
};

/** What is typed stays out of the address and the history, since it may hold a secret. */
export function Playground({ search: { policy, rule } }: { search: Search }) {
  const [typed, setTyped] = useState<string>();
  const { data: rules } = useRemote(() => read('rules', { policy }), [policy]);
  const command = typed ?? explanationOf(rule, rules)?.example?.block ?? '';
  const ask = async () => (command.trim() ? post<Trial>('/console/api/check', { command, policy }) : undefined);
  const { data: trial, failure, isStale } = useRemote(ask, [command, policy], { afterMs: 150 });
  const explanation = explanationOf(trial?.rule, rules);

  return (
    <>
      <PageHead
        title="Playground"
        text="See what the policy would say to a command. Nothing that you type is run or recorded."
      >
        {IS_FLEET && <PolicyChoice value={policy} onChoose={(id) => go('playground', { policy: id, rule })} />}
      </PageHead>
      <textarea
        aria-label="Command"
        placeholder="Type a shell command"
        value={command}
        rows={3}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <div class="examples">
        <span class="muted">Try</span>
        {EXAMPLES.map((example) => (
          <button key={example} type="button" class="mono" onClick={() => setTyped(example)}>
            {example}
          </button>
        ))}
      </div>
      <Failure of={failure} />
      <div class="pair" aria-busy={isStale}>
        {trial && (
          <>
            <Card title="Verdict">
              <div class="inset stack">
                <p class="lead" role="status">
                  <OutcomeBadge of={trial.verdict} /> {trial.rule && <code>{visible(trial.rule)}</code>}
                  {trial.verdict === 'allowed' && (
                    <span class="muted">{trial.rule ? 'is only observed.' : 'No rule objects.'}</span>
                  )}
                </p>
                {trial.failure && <Notice tone="warn">A step failed: {visible(trial.failure)}.</Notice>}
                {trial.skipped.length > 0 && (
                  <Notice tone="warn">
                    The control plane starts no program, so this verdict is without: {visible(trial.skipped.join(', '))}
                    .
                  </Notice>
                )}
                <Facts
                  entries={{
                    Stops: explanation?.instead && <Prose text={explanation.what} />,
                    'Objects to': trial.targets.join(', '),
                    'Agent is told': trial.reason?.split('\n').map((line) => (
                      <p key={line}>
                        <Prose text={line} />
                      </p>
                    )),
                    'Rewritten to': trial.rewritten,
                    Steps: trial.steps.map((step, at) => (
                      <p key={at}>
                        {visible(step.id)} <span class="muted">{visible(resultOf(step))}</span>
                      </p>
                    )),
                    'Tried as': `${trial.host}, in ${trial.directory}`,
                  }}
                />
              </div>
            </Card>
            <Understood {...trial.understood} />
          </>
        )}
      </div>
    </>
  );
}

function Understood({ commands, files, queries, runsDownload, gaps }: Trial['understood']) {
  const aside = (word: string, place?: string) => place && <span class="muted">{` ${word} ${visible(place)}`}</span>;
  return (
    <Card title="What the analysis understood">
      <div class="inset stack">
        {gaps.map((gap) => (
          <Notice key={gap} tone="warn">
            {GAPS[gap]}
          </Notice>
        ))}
        {runsDownload && <Notice tone="warn">It runs code straight from the network.</Notice>}
        <FactList title="Programs" {...commands}>
          {({ program, args, cwd, host }) => (
            <>
              <strong>{visible(program)}</strong> {visible(args)}
              {aside('on', host)}
              {aside('in', cwd)}
            </>
          )}
        </FactList>
        <FactList title="Files" {...files}>
          {({ access, path, recursive, host }) => (
            <>
              <Badge tone="plain">{access}</Badge> {visible(path)}
              {recursive && <span class="muted"> and all below</span>}
              {aside('on', host)}
            </>
          )}
        </FactList>
        <FactList title="Queries" {...queries}>
          {({ language, text, database }) => (
            <>
              <Badge tone="plain">{language}</Badge> {visible(text)}
              {aside('on', database)}
            </>
          )}
        </FactList>
        {commands.items.length + files.items.length === 0 && (
          <p class="muted">It runs no program and touches no file.</p>
        )}
        {JSON.stringify([commands, files, queries]).includes('…') && (
          <p class="muted">… stands for what is known only when the command runs.</p>
        )}
      </div>
    </Card>
  );
}

function FactList<Fact>(props: {
  title: string;
  items: readonly Fact[];
  more: number;
  children(fact: Fact): ComponentChildren;
}) {
  if (props.items.length === 0) return null;
  return (
    <section>
      <h3>{props.title}</h3>
      <ul class="understood mono">
        {props.items.map((fact, at) => (
          <li key={at}>{props.children(fact)}</li>
        ))}
        {props.more > 0 && <li class="muted">and {props.more} more</li>}
      </ul>
    </section>
  );
}
