import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { fromConda } from '../../test/support/programs.ts';

const packages = [
  'python=3.12',
  'vigra',
  'py-opencv=*=headless*',
  'scikit-learn',
  'scipy',
  'gdal',
  'tifffile',
  'imagecodecs',
  'pandas',
];

/** The Python that holds the peers, installed on first use. */
export function peerPython(): string {
  const python = fromConda('python', 'peers', packages);
  if (!python)
    throw new Error('The benchmarks install their peers with micromamba, mamba or conda. Put one on the PATH.');
  return python;
}

/** Runs a peer's script on one thread. It gets its request as JSON in its first argument, and prints its answer as JSON. */
export function askPeer(script: string, request: unknown) {
  const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' };
  const answer = execFileSync(peerPython(), [script, JSON.stringify(request)], { env, maxBuffer: 2 ** 28 });
  return JSON.parse(answer.toString());
}

/** What a script with a process for each core takes on an archive, from its start to its end. */
export function pythonSeconds(folder: string, out: string): number {
  peerPython();
  const started = performance.now();
  askPeer('bench/peers/run.py', { folder, out, processes: availableParallelism() });
  return (performance.now() - started) / 1000;
}
