// Compiles each `kernels` folder under `src` from AssemblyScript to WebAssembly, embedded in a module beside it.
// AssemblyScript tells files apart by their paths as text, so every path here has `/`, on Windows too.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import { globSync } from 'tinyglobby';

const flags = ['-O3', '--enable', 'simd', '--noAssert', '--use', 'abort=', '--importMemory'];
// Names make a CPU profile readable.
if (process.env.KERNEL_NAMES) flags.push('--debug');

// The arena takes the place of AssemblyScript's own allocator. The decoders' kernels allocate nothing.
const runtimeOf = (entry: string) => (entry.startsWith('src/imaging/') ? 'stub' : 'src/segmentation/kernels/arena');

// TypeScript's tools reject a decorator on a function, so the kernels write it as a comment.
const readKernel = (path: string) =>
  existsSync(path) ? readFileSync(path, 'utf8').replace(/^\/\/ (@inline|@global)$/gm, '$1') : null;

async function compile(entry: string) {
  const { default: asc } = await import('assemblyscript/asc');
  let binary = Buffer.of();
  const sources = new Set<string>();
  const { error } = await asc.main([entry, '--outFile', 'kernels.wasm', '--runtime', runtimeOf(entry), ...flags], {
    stderr: process.stderr,
    readFile(name) {
      sources.add(name);
      return readKernel(name);
    },
    writeFile(_name, contents) {
      binary = Buffer.from(contents);
    },
  });
  if (error) throw error;
  return { binary, sources: [...sources] };
}

/** Names what a module was built from, so that it is built again only when one of those files changes. */
function headerFor(sources: string[]): string {
  const hash = createHash('sha256').update(JSON.stringify([flags, sources.map(readKernel)]));
  return `// Built with SHA-256 ${hash.digest('hex')} from ${sources.join(' ')}`;
}

export async function buildKernels(): Promise<void> {
  for (const entry of globSync('src/**/kernels/index.ts')) {
    const output = `${posix.dirname(entry)}.generated.ts`;
    const [header = ''] = existsSync(output) ? readFileSync(output, 'utf8').split('\n', 1) : [];
    if (header === headerFor(header.split(' from ')[1]?.split(' ') ?? [])) continue;
    const { binary, sources } = await compile(entry);
    writeFileSync(
      output,
      `${headerFor(sources)}\nexport const kernelsBase64: string = '${binary.toString('base64')}';\n`,
    );
  }
}
