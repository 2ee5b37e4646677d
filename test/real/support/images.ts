// Agent images laid out as deploy/Dockerfile's, from local files. Each layer is packed once, and kept between runs.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { installedAt, packageFile } from '../../../src/process/installation.ts';
import { writeFiles } from '../../support/scratch.ts';
import { debian, debianEnvironment } from './engine-space.ts';
import { node24, pinned } from './programs.ts';

export const IMAGES = {
  /** It only sleeps: a Pod's sandbox. */
  pause: 'reins.test/pause:1',
  /** Its `openclaw` is gateway.mjs. */
  standIn: 'reins.test/stand-in:1',
  openclaw: 'reins.test/openclaw:1',
  /** OpenClaw, and all that dedicated Codex needs. */
  codex: 'reins.test/codex:1',
} as const;

export type ImageKind = keyof typeof IMAGES;

/** Each by its path in the image. */
interface Contents {
  /** Files and folders of this machine. */
  readonly copies?: Record<string, string>;
  readonly links?: Record<string, string>;
  /** They can be executed. */
  readonly texts?: Record<string, string>;
  readonly folders?: readonly string[];
}

const MODULES = 'usr/local/lib/node_modules';
const STORE = packageFile('test/real/programs/images');
/** Nothing that the tests do reads these, and they would double the time of each import. */
const LEFT_OUT = [
  ...['*.map', '*.d.ts', '*.d.mts', '*.d.cts', '.bin', 'linux-*-musl', 'cua-driver-linux-*', 'codex-resources/voice'],
  ...['openclaw/dist/worker', 'openclaw/dist/control-ui/assets'],
];

const output = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: 'utf8' });

/** `inImage` says where each library goes. */
function librariesOf(program: string, inImage: (path: string) => string): Record<string, string> {
  const paths = output('ldd', program).match(/\/\S+(?= \(0x)/g) ?? [];
  return Object.fromEntries(paths.map((path) => [inImage(path), path]));
}

/** The packages that `selector` picks from a project's lock file, and that are installed. */
function packagesOf(project: string, selector: string, into: string): Record<string, string> {
  const found: { location: string }[] = JSON.parse(
    output('npm', 'query', '--package-lock-only', '--prefix', project, selector),
  );
  const names = found.map(({ location }) => location.replace(/^node_modules\//, ''));
  const installed = (name: string) => join(project, 'node_modules', name);
  const outermost = names.filter((name) => name && !name.includes('node_modules/') && fs.existsSync(installed(name)));
  return Object.fromEntries(outermost.map((name) => [`${into}/${name}`, installed(name)]));
}

const pinnedPackages = (selector: string) => packagesOf(dirname(pinned('package.json')), selector, MODULES);

const LAYERS = {
  shell: (): Contents => ({
    copies: { 'usr/bin/busybox': debian('bin/busybox'), 'usr/bin/tini': debian('usr/bin/tini-static') },
    links: {
      bin: 'usr/bin',
      ...Object.fromEntries(
        (output(debian('bin/busybox'), '--list').match(/^(?!busybox$).+/gm) ?? []).map((name) => [
          `usr/bin/${name}`,
          'busybox',
        ]),
      ),
    },
    texts: {
      'etc/passwd': 'root:x:0:0::/root:/bin/bash\nnode:x:1000:1000::/home/node:/bin/bash\n',
      'etc/group': 'root:x:0:\nnode:x:1000:\n',
    },
    folders: ['tmp', 'home/node'],
  }),
  node(): Contents {
    const asHere = (path: string) => path.slice(1);
    const besideNode = (path: string) => (path.includes('/node24/') ? `usr/local/lib/${basename(path)}` : asHere(path));
    const programs = { 'usr/local/bin/node': node24(), 'usr/bin/bash': '/bin/bash', 'usr/bin/git': '/usr/bin/git' };
    const addon = packageFile(`node_modules/@libsql/linux-${process.arch}-gnu/index.node`);
    const libraries = Object.assign(
      {},
      ...['/bin/bash', '/usr/bin/git', addon].map((file) => librariesOf(file, asHere)),
    );
    return { copies: { ...programs, ...libraries, ...librariesOf(node24(), besideNode) } };
  },
  openclaw: (): Contents => ({
    copies: pinnedPackages('#openclaw, #openclaw *'),
    links: { 'usr/local/bin/openclaw': `/${MODULES}/openclaw/openclaw.mjs` },
  }),
  codex: (): Contents => ({
    copies: {
      ...pinnedPackages('#@openai/codex, #@openai/codex *, #@openclaw/codex > :not(#openclaw)'),
      [`${MODULES}/openclaw/dist/extensions/codex`]: pinned('node_modules/@openclaw/codex'),
    },
    links: { 'usr/local/bin/codex': `/${MODULES}/@openai/codex/bin/codex.js` },
  }),
  reins: (): Contents => ({
    copies: {
      [`${MODULES}/reins/package.json`]: packageFile('package.json'),
      [`${MODULES}/reins/dist/lib`]: packageFile('dist/lib'),
      [`${MODULES}/reins/dist/assets`]: packageFile('dist/assets'),
      ...packagesOf(packageFile(''), '.prod', `${MODULES}/reins/node_modules`),
    },
    links: { 'usr/local/bin/reins': `/${MODULES}/reins/dist/lib/reins.js` },
  }),
  standIn: (): Contents => ({
    copies: { 'usr/local/lib/gateway.mjs': packageFile('test/fleet/support/gateway.mjs') },
    texts: { 'usr/local/bin/openclaw': '#!/bin/sh\nexec node /usr/local/lib/gateway.mjs "$@"\n' },
  }),
};

type LayerName = keyof typeof LAYERS;

/** An engine unpacks once what images have in common from the start of their lists. */
const STACKS: Record<ImageKind, LayerName[]> = {
  pause: ['shell'],
  standIn: ['shell', 'node', 'reins', 'standIn'],
  openclaw: ['shell', 'node', 'reins', 'openclaw'],
  codex: ['shell', 'node', 'reins', 'openclaw', 'codex'],
};

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

/** It changes whenever the layer would. */
function stampOf(name: LayerName): string {
  const read = (path: string) => fs.readFileSync(packageFile(path), 'utf8');
  const recipe = ['support/images.ts', 'programs/package-lock.json'].map((path) => `test/real/${path}`);
  const own = name === 'reins' ? installedAt() : name === 'standIn' ? read('test/fleet/support/gateway.mjs') : '';
  return sha256(JSON.stringify([recipe.map(read), own]));
}

/** Of two tests that want a layer, the second waits for the first. Copies are read in place, through links. */
const PACK = `set -e
layer=$1 stamp=$2; shift 2
if [ "$(cat "$layer.stamp" 2>/dev/null)" != "$stamp" ]; then
  rm -f "$layer.stamp"
  tar -cf "$layer.tar" --numeric-owner -C own .
  tar -rf "$layer.tar" --numeric-owner --owner=0 --group=0 --mode=go-w,a+rX --dereference "$@" -C copies -T copies.txt
  node -e 'const hash = crypto.createHash("sha256");
    process.stdin.on("data", (data) => hash.update(data)).on("end", () => console.log(hash.digest("hex")))' \\
    <"$layer.tar" >"$layer.digest"
  echo "$stamp" >"$layer.stamp"
fi`;

/** Gives the digest of the layer's tar file, which lies in the store under its name. */
async function pack(name: LayerName, stage: string): Promise<string> {
  const [layer, stamp] = [join(STORE, name), stampOf(name)];
  if (!fs.existsSync(`${layer}.stamp`) || fs.readFileSync(`${layer}.stamp`, 'utf8').trim() !== stamp) {
    layOut(LAYERS[name](), stage);
    const args = [layer, stamp, ...LEFT_OUT.map((pattern) => `--exclude=${pattern}`)];
    await promisify(execFile)('flock', [`${layer}.lock`, 'sh', '-c', PACK, 'pack', ...args], { cwd: stage });
  }
  return fs.readFileSync(`${layer}.digest`, 'utf8').trim();
}

function layOut({ copies = {}, links = {}, texts = {}, folders = [] }: Contents, stage: string): void {
  const own = (path: string) => join(stage, 'own', path);
  for (const path of [...folders, ...Object.keys(copies).map(dirname)]) fs.mkdirSync(own(path), { recursive: true });
  for (const [side, entries] of Object.entries({ copies, own: links })) {
    for (const [path, target] of Object.entries(entries)) {
      fs.mkdirSync(dirname(join(stage, side, path)), { recursive: true });
      fs.symlinkSync(target, join(stage, side, path));
    }
  }
  writeFiles(own(''), texts);
  writeFiles(stage, { 'copies.txt': `${Object.keys(copies).join('\n')}\n` });
  for (const path of Object.keys(texts)) fs.chmodSync(own(path), 0o755);
  if (folders.includes('tmp')) fs.chmodSync(own('tmp'), 0o1777);
  if (folders.includes('home/node')) fs.chownSync(own('home/node'), 1000, 1000);
}

function configOf(kind: ImageKind, digests: readonly string[]): string {
  const config = {
    User: '1000:1000',
    Env: ['PATH=/usr/local/bin:/usr/bin:/bin', 'HOME=/home/node'],
    WorkingDir: '/home/node',
    Entrypoint: ['tini', '--'],
    Cmd: kind === 'pause' ? ['sleep', '2147483647'] : ['reins', '--help'],
  };
  const rootfs = { type: 'layers', diff_ids: digests.map((digest) => `sha256:${digest}`) };
  return JSON.stringify({ architecture: process.arch === 'x64' ? 'amd64' : process.arch, os: 'linux', config, rootfs });
}

/**
 * Feeds the images, as one archive of `docker save`, to a command that reads it from its input:
 * `docker -H SOCKET load`, or `ctr -a SOCKET -n k8s.io images import -`.
 */
export async function loadImages(kinds: readonly ImageKind[], [program = '', ...args]: readonly string[]) {
  const stage = fs.mkdtempSync(join(tmpdir(), 'reins-images-'));
  try {
    fs.mkdirSync(STORE, { recursive: true });
    const names = [...new Set(kinds.flatMap((kind) => STACKS[kind]))];
    const digests = await Promise.all(names.map((name) => pack(name, join(stage, name))));
    const manifest = kinds.map((kind) => {
      const own = STACKS[kind].map((name) => digests[names.indexOf(name)] ?? '');
      writeFiles(stage, { [`${kind}.json`]: configOf(kind, own) });
      return { Config: `${kind}.json`, RepoTags: [IMAGES[kind]], Layers: STACKS[kind].map((name) => `${name}.tar`) };
    });
    writeFiles(stage, { 'manifest.json': JSON.stringify(manifest) });
    const members = [
      ...['-C', stage, 'manifest.json', ...manifest.map(({ Config }) => Config)],
      ...['-C', STORE, ...names.map((name) => `${name}.tar`)],
    ];
    const archive = spawn('tar', ['-c', '--blocking-factor=2048', ...members], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const loader = spawn(program, args, {
      env: { ...debianEnvironment(), HOME: stage },
      stdio: [archive.stdout, 'ignore', 'inherit'],
    });
    archive.stdout.destroy();
    const [status] = await once(loader, 'exit');
    if (status !== 0) throw new Error('The engine did not take the images.');
  } finally {
    fs.rmSync(stage, { recursive: true, force: true });
  }
}
