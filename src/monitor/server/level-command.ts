import type { Run } from '../../runs/record/run-file.ts';
import { programName } from '../../runs/reports/commands.ts';
import { parametersSchema } from '../../segmentation/parameters.ts';
import { attachmentKey, type Frame, isStack } from '../../shared/contracts/frame.ts';
import { quoted } from '../../shared/service/words.ts';
import { flagOf } from '../../shared/settings/resolve-settings.ts';

const defaults: Record<string, unknown> = parametersSchema.parse({});

/** Segments one frame by the run's recipe. The count of regions goes at its end. */
export function levelCommand({ name, store, recipe }: Run, frame: Frame): string {
  const words = ['run', frame.input, '--out', store.address];
  if (isStack(frame)) words.push('--stack');
  for (const [setting, value] of Object.entries(recipe.parameters)) {
    if (setting !== 'regions' && value !== defaults[setting]) words.push(`--${flagOf(setting)}`, String(value));
  }
  const { bands, crop, ignoreReferences } = recipe;
  if (bands) words.push('--bands', bands);
  if (crop) words.push('--crop', [crop.x, crop.y, crop.width, crop.height].join());
  if (ignoreReferences) words.push('--ignore-references');
  for (const [role, [file, ...companions]] of Object.entries(recipe.attachments)) {
    // The run's copies are named by their contents, under which an ENVI header would not find its data.
    if (file) words.push(`--${role}`, companions.length > 0 ? file.name : store.addressOf(attachmentKey(name, file)));
  }
  return [programName, ...words.map(quoted), '--regions'].join(' ');
}
