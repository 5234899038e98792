// Bundles a page, with its libraries, its font and their licences.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

export async function buildPage(source: string, outdir: string): Promise<void> {
  const { metafile } = await build({
    entryPoints: [`${source}/main.tsx`, `${source}/main.css`],
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome117', 'firefox124', 'safari17.4'],
    loader: { '.woff2': 'file', '.svg': 'file' },
    metafile: true,
    logLevel: 'warning',
  });
  for (const name of ['index.html', 'icon.svg']) copyFileSync(`src/monitor/browser/${name}`, `${outdir}/${name}`);

  const packageOf = (path: string) => /node_modules\/((@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [];
  const libraries = [...new Set(Object.keys(metafile.inputs).flatMap(packageOf))];
  const licences = libraries.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`);
  writeFileSync(`${outdir}/licences.txt`, licences.join('\n\n'));
}
