// One core's worth of the library: judges the files of a folder, and prints its frames a second and CPU time a frame.
import { readFileSync } from 'node:fs';
import { inspect, readImage } from 'segline';
import sharp from 'sharp';
import { globSync } from 'tinyglobby';

const [folder, modelFile, count] = process.argv.slice(2);
const model = JSON.parse(readFileSync(modelFile, 'utf8'));
const paths = globSync('*/*', { cwd: folder, absolute: true }).slice(0, Number(count));
const warmUps = Math.floor(paths.length / 4);
sharp.concurrency(1);
for (const path of paths.slice(0, warmUps)) await inspect(await readImage(path), model);
const [started, used] = [performance.now(), process.cpuUsage()];
for (const path of paths.slice(warmUps)) await inspect(await readImage(path), model);
const [{ user, system }, timed] = [process.cpuUsage(used), paths.length - warmUps];
console.log(
  JSON.stringify({ rate: (1000 * timed) / (performance.now() - started), cpuMs: (user + system) / 1000 / timed }),
);
