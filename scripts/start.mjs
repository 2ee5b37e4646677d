// `npm start -- ARGS`: runs reins in the folder where npm was called, and the demo when there are no arguments.
process.chdir(process.env.INIT_CWD ?? '.');
if (process.argv.length === 2) process.argv.push('demo');
await import('../dist/lib/reins.js');
