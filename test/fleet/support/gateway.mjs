// Stands in for `openclaw gateway run`: it loads Reins's real plugin, and does as its config's `meta.behaviour` says.
import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const config = JSON.parse(readFileSync(process.env.OPENCLAW_CONFIG_PATH, 'utf8'));
const { behaviour } = config.meta;
appendFileSync(process.argv[2], `${process.pid}\n`);
console.log(`gateway ${behaviour} with ${process.env.ANTHROPIC_API_KEY}`);
if (behaviour === 'crash') process.exit(3);

const hooks = new Map();
if (behaviour !== 'no-plugin') {
  const plugin = await import(`${config.plugins.load.paths.at(-1)}/index.js`);
  plugin.default.register({
    registrationMode: 'full',
    config,
    logger: console,
    on: (name, hook) => hooks.set(name, hook),
    registerAgentToolResultMiddleware() {},
  });
}

// A command that is posted is only shown to the hook. It is never run.
createServer(async (request, response) => {
  const command = await text(request);
  const event = { toolName: 'exec', toolCallId: `${Math.random()}`, params: { command }, cwd: process.cwd() };
  const decision = command && (await hooks.get('before_tool_call')(event, {}));
  response.end(JSON.stringify({ pid: process.pid, behaviour, env: process.env, blocked: Boolean(decision.block) }));
}).listen(config.gateway.port, '127.0.0.1');
