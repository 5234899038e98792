import { execSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildKernels } from './kernels.ts';
import { buildPage } from './page.ts';

// Every command loads these, and Node starts several times faster on one file than on their hundreds.
const bundled = ['commander', 'crc-32', 'ms', 'p-map', 'p-timeout', 'pretty-bytes', 'zod'];
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// sharp's CommonJS build loads in half the time of its ES modules.
const requireSharp = {
  name: 'require-sharp',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^sharp$/ }, ({ kind, path }) =>
      kind === 'require-call' ? { path, external: true } : { path, namespace: 'required' },
    );
    onLoad({ filter: /./, namespace: 'required' }, () => ({ contents: "export default require('sharp');" }));
  },
};

await buildKernels();
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['src/index.ts', 'src/cli/main.ts', 'src/worker/pool/child.ts', 'src/labelling/tasks/child.ts'],
  outdir: 'dist',
  outbase: 'src',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.9',
  external: Object.keys(dependencies).filter((name) => !bundled.includes(name)),
  // Bundled CommonJS requires Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  plugins: [requireSharp],
  logLevel: 'warning',
});
await buildPage('src/monitor/browser', 'dist/page');
await buildPage('src/labelling/browser', 'dist/label-page');
execSync('tsc --noCheck', { stdio: 'inherit' });
