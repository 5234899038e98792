// Reads the files that settings such as `--mask` and `--model` name.
import { createHash } from 'node:crypto';
import type { Attached, LoadedAttachments } from '../pipeline/attachments.ts';
import type { InputView } from '../pipeline/files.ts';
import { type AttachmentRole, attachmentRoles } from '../pipeline/recipe.ts';
import { findRun, type Run } from '../runs/record/run-file.ts';
import { messageOf, UsageError } from '../shared/contracts/errors.ts';
import { readSwitches, recipeFor } from '../shared/contracts/switches.ts';
import { nameOf, parentOf, toAddress } from '../shared/storage/address.ts';
import { frameAt } from '../shared/storage/captures.ts';
import { attachmentSet, inputSet } from '../shared/storage/file-sets.ts';
import { sourceOf } from '../shared/storage/sources/open.ts';
import { openStore } from '../shared/storage/stores/open.ts';

/** A file of the user's, or the copy that a run keeps where the address is that run's folder. */
async function filesAt(role: AttachmentRole, address: string) {
  const kind = await (await sourceOf(address)).kindOf(address);
  if (kind === 'file') return inputSet((await frameAt(address, true)).files).open();
  const run = kind === 'folder' && (await findRun(await openStore(parentOf(address)), nameOf(address)));
  if (!run) throw new Error(`${address} is no file.`);
  const files = recipeFor(run, await readSwitches(run)).attachments[role];
  if (!files) throw new Error(`${address} is a run that has no ${role}.`);
  return attachmentSet(run.store.address, run.name, files).open();
}

/** Decodes them too, since a file that cannot be used would fail every frame. Those not named are the ones of `run`. */
export async function readAttachments(settings: Partial<Record<AttachmentRole, string>>, run?: Run) {
  const attachments: LoadedAttachments = {};
  const contents: Attached = {};
  const addresses: string[] = [];
  const problems: string[] = [];
  async function read(role: AttachmentRole, views: Promise<InputView[]>): Promise<void> {
    const opened = await views;
    const { readLoaded } = await import('../pipeline/attachments.ts');
    const files = [];
    for (const view of opened) {
      const bytes = await view.readAll();
      files.push({ name: nameOf(view.name), sha256: createHash('sha256').update(bytes).digest('hex'), bytes });
      // A run's copy has a bare name, and lies among no inputs.
      if (view.name !== nameOf(view.name)) addresses.push(view.name);
    }
    attachments[role] = files;
    Object.assign(contents, await readLoaded({ [role]: files }));
  }
  for (const role of attachmentRoles) {
    const path = settings[role];
    const kept = run?.recipe.attachments[role];
    const views = path
      ? filesAt(role, toAddress(path))
      : run && kept && attachmentSet(run.store.address, run.name, kept).open();
    if (views) await read(role, views).catch((error: unknown) => problems.push(`--${role}: ${messageOf(error)}`));
  }
  if (problems.length > 0) throw new UsageError(problems.join('\n'));
  return { attachments, contents, addresses };
}
