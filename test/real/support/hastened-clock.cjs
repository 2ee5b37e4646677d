// Preloaded into a launcher: its wait of one minute is up as soon as the file `minute.up` is in the working directory.
const { existsSync } = require('node:fs');

delete process.env.NODE_OPTIONS;
const usual = setTimeout;
globalThis.setTimeout = (action, ms, ...rest) => {
  if (ms !== 60_000) return usual(action, ms, ...rest);
  const poll = setInterval(() => {
    if (!existsSync('minute.up')) return;
    clearInterval(poll);
    action(...rest);
  }, 50);
  return poll;
};
