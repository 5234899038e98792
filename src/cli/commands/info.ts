import { recipeOf, selectionSettings } from '../../pipeline/recipe.ts';
import { parametersSchema } from '../../segmentation/parameters.ts';
import { printable } from '../../shared/service/words.ts';
import { jsonSettings, runSettings } from '../../shared/settings/settings.ts';
import { defineCommand } from '../command.ts';

export default defineCommand({
  arguments: {
    '<files...>': 'an image, either half of an ENVI pair, or a folder with a file for each band; here or in S3',
  },
  settings: { method: parametersSchema.shape.method, stack: runSettings.stack, ...selectionSettings, ...jsonSettings },
  examples: ['segline info orange.hdr', 'segline info orange.hdr --bands 450-700nm --method ward --json'],

  async action(settings, paths) {
    const [{ examine }, { describeInfo }] = await Promise.all([
      import('../output/info-facts.ts'),
      import('../output/info-text.ts'),
    ]);
    let [status, gap] = [0, ''];
    for (const path of paths) {
      for await (const info of examine(path, settings.stack, recipeOf(settings))) {
        if (info.error) status = 1;
        if (settings.json) console.log(JSON.stringify(info));
        else {
          if ('format' in info) console.log(gap + describeInfo(info));
          if (info.error) console.error(`error: ${printable(info.error.message)}`);
        }
        gap = '\n';
      }
    }
    return status;
  },
});
