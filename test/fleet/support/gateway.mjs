// Stands in for `openclaw gateway run`: it loads Reins's real plugin, and does as its config's `meta.behaviour` says.
// An argument before `gateway` names a file that gets its process id.
import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';

const config = JSON.parse(readFileSync(process.env.OPENCLAW_CONFIG_PATH, 'utf8'));
const { behaviour } = config.meta;
const [first] = process.argv.slice(2);
if (first !== 'gateway') appendFileSync(first, `${process.pid}\n`);
console.log(`gateway ${behaviour} with ${process.env.ANTHROPIC_API_KEY} and ${process.env.BOUND_SECRET}`);
if (behaviour === 'crash') process.exit(3);

const hooks = new Map();
if (behaviour !== 'no-plugin') {
  const plugin = await import(pathToFileURL(`${config.plugins.load.paths.at(-1)}/index.js`));
  plugin.default.register({
    registrationMode: 'full',
    config,
    logger: console,
    on: (name, hook) => hooks.set(name, hook),
    registerAgentToolResultMiddleware() {},
  });
}

const run = randomUUID();

// A command that is posted is only shown to the hook. It is never run.
createServer(async (request, response) => {
  const command = await text(request);
  if (request.url === '/exit') process.exit(4);
  if (request.url === '/soul') {
    if (command) writeFileSync('SOUL.md', command);
    return response.end(readFileSync('SOUL.md'));
  }
  const event = { toolName: 'exec', toolCallId: `${Math.random()}`, params: { command }, cwd: process.cwd() };
  const decision = command && (await hooks.get('before_tool_call')(event, {}));
  response.end(
    JSON.stringify({ pid: process.pid, run, behaviour, env: process.env, blocked: Boolean(decision.block) }),
  );
}).listen(config.gateway.port, config.gateway.bind === 'loopback' ? '127.0.0.1' : '0.0.0.0');
