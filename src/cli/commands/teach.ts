import { sheetSuffix } from '../../examples/words.ts';
import { heldOutErrors } from '../../grading/evaluation.ts';
import { falseRejectsSetting, referenceSettings, taughtSettings } from '../../pipeline/recipe.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { jsonSettings, runSettings, setting, text } from '../../shared/settings/settings.ts';
import { counted, printable } from '../../shared/service/words.ts';
import { isS3, nameOf, parentOf, toAddress } from '../../shared/storage/address.ts';
import { fileSource } from '../../shared/storage/sources/files.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { jsonType } from '../../shared/storage/stores/store.ts';
import { defineCommand } from '../command.ts';
import { requireExamplesFolder } from '../examples-folder.ts';

export default defineCommand({
  arguments: {
    '<examples>': 'a folder or S3 prefix with sound/, and perhaps empty/, faulty/, other/ and marks/CLASS/',
  },
  settings: {
    model: setting('where to write the model', text(), { placeholder: 'file' }),
    falseRejects: falseRejectsSetting,
    stack: runSettings.stack,
    ...jsonSettings,
    ...taughtSettings,
    ...referenceSettings,
  },
  examples: [
    'segline teach lemons --model lemons.json',
    'segline teach s3://lines/dates --model dates.json --bands 450-900nm --white white.hdr --false-rejects 2%',
  ],

  async action({ model: path, falseRejects, stack, json, ...settings }, [typed = '']) {
    const [{ planRun }, { requireExamples }, { loadExamples }, { sheetOf }, { teachModel }, { describeTeaching }] =
      await Promise.all([
        import('../../producer/plan.ts'),
        import('../../examples/find.ts'),
        import('../../examples/load.ts'),
        import('../../examples/contact-sheet.ts'),
        import('../../pipeline/teach-model.ts'),
        import('../output/teaching.ts'),
      ]);
    const address = toAddress(path);
    if (!isS3(address) && (await fileSource.kindOf(address)) === 'folder')
      throw new UsageError(`--model: ${address} is a folder. Name the file to write, such as model.json.`);
    const folder = await requireExamplesFolder(typed);
    const plan = await planRun(settings);
    const found = await requireExamples(folder, { stack, excluded: new Set(plan.attached) });
    const { examples, unreadable, warnings } = await loadExamples(found.examples, plan);
    for (const warning of [...plan.warnings, ...found.warnings, ...warnings])
      console.error(`warning: ${printable(warning)}`);
    if (!json) console.error(`Teaching on ${counted(examples.length, 'example')}`);

    const { onObjects, encode } = sheetOf(examples);
    const model = await teachModel(examples, plan.recipe, falseRejects, { onObjects });
    const store = await openStore(parentOf(address));
    await store.put(nameOf(address), `${JSON.stringify(model)}\n`, jsonType);
    const [sheet, sheetName] = [await encode(), nameOf(address).replace(/(\.json)?$/i, sheetSuffix)];
    if (sheet) await store.put(sheetName, sheet, 'image/jpeg');
    const contactSheet = sheet && store.addressOf(sheetName);
    if (!json) return console.log(describeTeaching(model, address, contactSheet));

    const { fingerprints: _, ...taught } = model.examples;
    const errors = taught.heldOut && heldOutErrors(taught.heldOut);
    const classes = model.classes?.classes ?? [];
    console.log(
      JSON.stringify({ model: address, contactSheet, ...taught, heldOutErrors: errors, classes, unreadable }),
    );
  },
});
