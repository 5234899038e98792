// PatchCore, the usual alternative for verdicts. Its script and weights lie beside the real images.
import { execFileSync } from 'node:child_process';
import { dataPath } from '../../test/support/data.ts';
import { fromConda } from '../../test/support/programs.ts';

/** Its figures on each line in a folder of lines, and its CPU time from a file to a score on one thread. */
export function patchCoreOn(lines = dataPath('lines')) {
  const python = fromConda('python', 'patchcore', ['python=3.12', 'tensorflow-cpu', 'pillow', 'scikit-learn']);
  if (!python) throw new Error('PatchCore is installed with micromamba, mamba or conda. Put one on the PATH.');
  // The two variables of OpenBLAS would hold it to the kernels of an older processor.
  const { OPENBLAS_CORETYPE: _type, OPENBLAS_L2_SIZE: _size, ...env } = process.env;
  const words = [dataPath('../peers/patchcore.py'), dataPath('../peers/mobilenet_v2_1.0_224_quant.tflite'), lines];
  const printed = execFileSync(python, words, {
    env: { ...env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return [...printed.toString().matchAll(/^(\S+): AUROC (\S+), caught (\S+) .* (\S+) ms a frame$/gm)].map(
    ([, line, auroc, caught, ms]) => ({ line, auroc, caught, ms: Number(ms) }),
  );
}
