// An aw-provider that does as its config says:
//   log       a file that gets each invocation's event, a line each
//   crashOn   exits 1 if the tool's result (or, before the tool, its input) holds this text
//   hangOn    never answers if it does
//   blockOn   operation `block`: blocks if the input holds this text
//   from, to  operations `rewrite` and `replace`: swaps this text in the input's strings, or in the result's text
import { appendFileSync, readFileSync } from 'node:fs';

const EVENTS = `session.start input.submit tool.before tool.after permission.request compact.before compact.after
  subagent.start subagent.stop turn.stop session.end model.before_request runtime.observed runtime.exited
  security.violation coverage.changed`.split(/\s+/);

const request = JSON.parse(readFileSync(0, 'utf8'));
const { api_version, request_id, method, config, event, input_digest } = request;
const reply = (fields) => console.log(JSON.stringify({ api_version, request_id, status: 'ok', ...fields }));

function effectsOf(operation, subject) {
  const { tool } = event;
  if (operation === 'block' && subject.includes(config.blockOn)) {
    return [{ type: 'block', reason_code: 'puppet.blocked', text: 'The puppet says no.' }];
  }
  if (operation === 'rewrite' && subject.includes(config.from)) {
    return [{ type: 'replace_input', input: JSON.parse(subject.replaceAll(config.from, config.to)) }];
  }
  if (operation === 'replace' && tool.result_projection.text.includes(config.from)) {
    return [{ type: 'replace_result', text: tool.result_projection.text.replaceAll(config.from, config.to) }];
  }
  return [];
}

if (method === 'describe') {
  const operations = [
    { name: 'observe', events: EVENTS, effects: ['observe'] },
    { name: 'block', events: ['tool.before', 'security.violation'], effects: ['block'] },
    { name: 'rewrite', events: ['tool.before'], effects: ['replace_input'] },
    { name: 'replace', events: ['tool.after'], effects: ['replace_result'] },
  ];
  reply({ operations });
} else if (method === 'validate_config') {
  reply(config.invalid ? { status: 'error', error_code: 'bad_config' } : {});
} else {
  if (config.log) appendFileSync(config.log, `${JSON.stringify(event)}\n`);
  const subject = JSON.stringify(event.tool?.result ?? event.tool?.input ?? null);
  if (config.crashOn && subject.includes(config.crashOn)) process.exit(1);
  if (config.hangOn && subject.includes(config.hangOn)) setInterval(() => {}, 1000);
  else reply({ input_digest, effects: effectsOf(request.operation, subject) });
}
