// Runs before any test. An install blocks its process, so among tests it would use up their time and stall their webhooks.
import { mosquittoProgram, pythonProgram } from './feed.ts';
import { redisProgram, s3Program } from './servers.ts';

export function setup(): void {
  for (const find of [redisProgram, s3Program, mosquittoProgram, pythonProgram]) find();
}
