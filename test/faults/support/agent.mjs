// Stands in for opencode: it loads Reins's real plugin, and takes its calls from the socket that it is given.
// A command is only shown to the hook. It is never run.
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

const [socketPath, name] = process.argv.slice(2);
const config = JSON.parse(process.env.OPENCODE_CONFIG_CONTENT);
const { default: plugin } = await import(config.plugin.at(-1));
const hooks = await plugin.server({ directory: process.cwd() });
await hooks.config(config);

const socket = connect(socketPath).on('error', () => process.exit());
socket.write(`${JSON.stringify({ name, pid: process.pid })}\n`);
for await (const line of createInterface(socket)) {
  const { id, command } = JSON.parse(line);
  const answer = await hooks['tool.execute.before'](
    { tool: 'bash', sessionID: name, callID: id },
    { args: { command } },
  ).then(
    () => ({ runs: true, said: '' }),
    ({ message }) => ({ runs: false, said: message }),
  );
  socket.write(`${JSON.stringify(answer)}\n`);
}
process.exit();
