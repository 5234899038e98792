import { parametersSchema } from '../segmentation/parameters.ts';
import { selectionSettings } from '../shared/recipe.ts';
import { jsonSettings } from '../shared/settings.ts';
import { printable } from '../shared/words.ts';
import { defineCommand } from './command.ts';

export default defineCommand({
  arguments: {
    '<files...>': 'an image, either half of an ENVI pair, or a folder with a file for each band; here or in S3',
  },
  settings: { method: parametersSchema.shape.method, ...selectionSettings, ...jsonSettings },
  examples: ['segline info orange.hdr', 'segline info orange.hdr --bands 450-700nm --method ward --json'],

  async action(settings, paths) {
    const [{ examine }, { describeInfo }] = await Promise.all([import('./info-facts.ts'), import('./info-text.ts')]);
    let status = 0;
    for (const [index, path] of paths.entries()) {
      const info = await examine(path, settings);
      if (info.error) status = 1;
      if (settings.json) console.log(JSON.stringify(info));
      else {
        if ('format' in info) console.log(`${index > 0 ? '\n' : ''}${describeInfo(info)}`);
        if (info.error) console.error(`error: ${printable(info.error.message)}`);
      }
    }
    return status;
  },
});
