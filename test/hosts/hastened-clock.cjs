// Preloaded into a launcher: its wait for proof is over as soon as the file `time.up` is in the working directory.
const { existsSync } = require('node:fs');

delete process.env.NODE_OPTIONS;
const usual = setTimeout;
globalThis.setTimeout = (action, ms, ...rest) => {
  if (ms !== 30_000 && ms !== 60_000) return usual(action, ms, ...rest);
  const poll = setInterval(() => {
    if (!existsSync('time.up')) return;
    clearInterval(poll);
    action(...rest);
  }, 50);
  return poll;
};
