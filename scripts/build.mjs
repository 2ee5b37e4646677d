// Builds dist/: the bundled code, the files that hosts load, the type declarations and the licence notices.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
for (const folder of ['dist', '.code-cache']) rmSync(folder, { recursive: true, force: true });
const sources = readdirSync('src', { recursive: true });
const common = { bundle: true, format: 'esm', target: 'node20', platform: 'node', logLevel: 'warning' };

// Each verb is a chunk of its own, so that a command loads only its code.
const library = {
  ...common,
  splitting: true,
  metafile: true,
  minifySyntax: true,
  minifyWhitespace: true,
  mainFields: ['module', 'main'],
  external: Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies),
};
const command = { ...library, outdir: 'dist/lib', write: false };

// People and hooks wait on these. Built with the rest, each would be cut into dozens of shared chunks, and load
// code that only other verbs need. All share one diagnostic.js, so that a Refusal is one class.
const DIAGNOSTIC = 'src/diagnostics/diagnostic.ts';
// It uses all of zod, which would swell a chunk that every verb shares. It alone is split, a chunk for each provider.
const KERNEL = 'src/kernel/boot.ts';
const APART = [
  DIAGNOSTIC,
  'src/cli/main.ts',
  'src/cli/verbs/validate.ts',
  'src/cli/validate-policy.ts',
  'src/cli/validate-agent.ts',
  'src/fleet/admission/offline/openclaw-file.ts',
  'src/cli/verbs/check.ts',
  'src/cli/verbs/run.ts',
  'src/cli/verbs/agent.ts',
  'src/cli/verbs/recover.ts',
  'src/cli/verbs/serve.ts',
  'src/providers/inprocess/worker.ts',
  KERNEL,
];
const keepApart = {
  name: 'keep-apart',
  setup: (plugin) =>
    plugin.onResolve({ filter: /^\.\.?\// }, ({ kind, path, resolveDir }) => {
      const file = relative('.', join(resolveDir, path));
      const isApart = kind === 'dynamic-import' ? APART.includes(file) : kind !== 'entry-point' && file === DIAGNOSTIC;
      return isApart ? { path: `./${basename(file, '.ts')}.js`, external: true } : undefined;
    }),
};
// What those load only on demand is built with the rest, so that each of them is one file, and no larger than it must be.
const onDemand = {};
const leaveToRest = {
  name: 'leave-to-rest',
  setup: (plugin) =>
    plugin.onResolve({ filter: /^\.\.?\/.*\.ts$/ }, ({ kind, path, resolveDir }) => {
      if (kind !== 'dynamic-import') return undefined;
      const file = relative('src', join(resolveDir, path));
      const name = file.slice(0, -'.ts'.length).replaceAll('/', '-');
      onDemand[name] = join('src', file);
      return { path: `./${name}.js`, external: true };
    }),
};
// Libraries import zod as one namespace, which brings its messages in dozens of languages that nothing selects.
const englishOnly = {
  name: 'english-only',
  setup: (plugin) =>
    plugin.onLoad({ filter: /\/zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    })),
};
// src/kernel/builtins/models/transport.ts says why. Each model client has its own version of this package.
const ownTransport = {
  name: 'own-transport',
  setup(plugin) {
    plugin.onResolve({ filter: /^@ai-sdk\/provider-utils$/, namespace: 'file' }, ({ resolveDir }) => ({
      namespace: 'own-transport',
      path: relative('.', resolveDir).replaceAll('node_modules/', ''),
      pluginData: resolveDir,
    }));
    plugin.onLoad({ filter: /./, namespace: 'own-transport' }, ({ pluginData: resolveDir }) => ({
      resolveDir,
      contents: `import { safeParseJSON } from '@ai-sdk/provider-utils';
        import * as own from ${JSON.stringify(relative(resolveDir, 'src/kernel/builtins/models/transport.ts'))};
        export * from '@ai-sdk/provider-utils';
        export const postJsonToApi = own.postJsonToApi, withUserAgentSuffix = own.withUserAgentSuffix;
        export const createEventSourceResponseHandler = own.eventHandlerWith(safeParseJSON);`,
    }));
  },
};
// Of the Kubernetes client only its kubeconfig reader is used, which imports the whole generated API.
const kubeconfigOnly = {
  name: 'kubeconfig-only',
  setup: (plugin) =>
    plugin.onLoad({ filter: /\/client-node\/dist\/gen\/index\.js$/ }, () => ({
      contents: 'export let createConfiguration, ServerConfiguration;',
    })),
};
const apart = await Promise.all(
  APART.map((entry) =>
    build({
      ...command,
      plugins: [keepApart, ...(entry === KERNEL ? [englishOnly, ownTransport] : [leaveToRest])],
      entryPoints: [entry],
      splitting: entry === KERNEL,
      chunkNames: `${basename(entry, '.ts')}-[name]-[hash]`,
    }),
  ),
);

const rest = await build({
  ...command,
  plugins: [keepApart, kubeconfigOnly],
  entryPoints: onDemand,
});
const entry = await build({ ...command, splitting: false, entryPoints: { reins: 'src/cli/entry.ts' } });

// The command runs as CommonJS, which Node starts sooner and V8's code cache can hold. esbuild splits only ES modules.
async function asCommonJs({ path, text }) {
  const ownUrl = "const __moduleUrl=require('node:url').pathToFileURL(__filename).href;";
  const { code } = await transform(text, {
    format: 'cjs',
    target: common.target,
    minifyWhitespace: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__moduleUrl' },
    banner: `"use strict";${text.includes('import.meta.url') ? ownUrl : ''}`,
  });
  writeFileSync(path, code, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
}
mkdirSync('dist/lib', { recursive: true });
writeFileSync('dist/lib/package.json', '{ "type": "commonjs" }\n');
await Promise.all([...apart, rest, entry].flatMap(({ outputFiles }) => outputFiles).map(asCommonJs));

// What other programs import.
const { metafile } = await build({
  ...library,
  outdir: 'dist/esm',
  plugins: [englishOnly],
  entryPoints: { index: 'src/index.ts', provider: 'src/providers/kit.ts', kit: 'src/kernel/kit.ts' },
  // Bundled CommonJS libraries call require() for Node's own modules. Every chunk gets this line, so it does no work
  // until it is called.
  banner: { js: "const require=id=>process.getBuiltinModule('node:module').createRequire(import.meta.url)(id);" },
});

// What runs inside a host stands alone: dist/assets mirrors src for each `*.plugin.ts`, shell and Python file.
await build({
  ...common,
  entryPoints: sources.filter((file) => file.endsWith('.plugin.ts')).map((file) => join('src', file)),
  outbase: 'src',
  outdir: 'dist/assets',
});
for (const file of sources.filter((name) => /\.(sh|py)$/.test(name)))
  cpSync(join('src', file), join('dist/assets', file));

// The console's page, for a browser.
const page = await build({
  ...common,
  platform: 'browser',
  target: 'es2023',
  entryPoints: ['main.tsx', 'main.css', 'index.html', 'icon.svg'].map((file) => `src/console/page/${file}`),
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: 'dist/console',
  minify: true,
  metafile: true,
});

const { outputFiles } = await build({ ...common, entryPoints: ['src/config/aw/json-schema.ts'], write: false });
const { awJsonSchema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
writeFileSync('dist/aw.schema.json', `${JSON.stringify(awJsonSchema(), null, 2)}\n`);

// `npm run typecheck` judges the types; here they are only written out.
const declarations = ['--noEmit', 'false', '--noCheck', '--declaration', '--emitDeclarationOnly'];
execFileSync('node_modules/.bin/tsc', [...declarations, '--outDir', 'dist/types'], { stdio: 'inherit' });

const bundled = new Set(
  Object.keys(
    Object.assign({}, metafile.inputs, ...[...apart, rest, page].map((part) => part.metafile.inputs)),
  ).flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
);
const notices = [...bundled].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
    '\n\n',
  );
});
// Written last: its time marks a finished build.
writeFileSync('dist/NOTICES.txt', notices.join('\n\n----\n\n'));
