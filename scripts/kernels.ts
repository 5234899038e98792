// Compiles each `src/*/kernels` folder from AssemblyScript to WebAssembly, embedded in a module beside it.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';

const flags = ['-O3', '--enable', 'simd', '--noAssert', '--use', 'abort=', '--importMemory'];
// Names make a CPU profile readable.
if (process.env.KERNEL_NAMES) flags.push('--debug');

// TypeScript's tools reject a decorator on a function, so the kernels write it as a comment.
const readKernel = (path: string) => readFileSync(path, 'utf8').replace(/^\/\/ (@inline|@global)$/gm, '$1');

async function compile(entry: string): Promise<Uint8Array> {
  const { default: asc } = await import('assemblyscript/asc');
  let binary = new Uint8Array();
  // A folder's `arena.ts` takes the place of AssemblyScript's own allocator.
  const arena = join(dirname(entry), 'arena');
  const runtime = existsSync(`${arena}.ts`) ? arena : 'stub';
  const { error } = await asc.main([entry, '--outFile', 'kernels.wasm', '--runtime', runtime, ...flags], {
    stderr: process.stderr,
    readFile: (name, base) => (existsSync(join(base, name)) ? readKernel(join(base, name)) : null),
    writeFile: (_name, contents) => {
      binary = Buffer.from(contents);
    },
  });
  if (error) throw error;
  return binary;
}

export async function buildKernels(): Promise<void> {
  for (const entry of globSync('src/*/kernels/index.ts')) {
    const folder = dirname(entry);
    const output = `${folder}.generated.ts`;
    const sources = globSync(`${folder}/**/*.ts`).sort().map(readKernel);
    const hash = createHash('sha256').update(JSON.stringify([flags, sources]));
    const header = `// Built from sources with SHA-256 ${hash.digest('hex')}\n`;
    if (existsSync(output) && readFileSync(output, 'utf8').startsWith(header)) continue;
    const base64 = Buffer.from(await compile(entry)).toString('base64');
    writeFileSync(output, `${header}export const kernelsBase64: string = '${base64}';\n`);
  }
}
