// dropped.json, among a frame's own files: its input was moved or taken out, so a rebuilt record must not count it.
import { type Frame, frameKey } from '../../shared/contracts/frame.ts';
import { jsonType } from '../../shared/storage/stores/store.ts';
import type { RecordLine } from './record.ts';
import type { Run } from './run-file.ts';

export const droppedFile = 'dropped.json';
const droppedVersion = 1;

export const markDropped = ({ store, name }: Run, frame: Frame, { droppedAt }: RecordLine) =>
  store.put(
    frameKey(name, frame, droppedFile),
    `${JSON.stringify({ version: droppedVersion, droppedAt })}\n`,
    jsonType,
  );

export const unmarkDropped = ({ store, name }: Run, frame: Frame) => store.delete(frameKey(name, frame, droppedFile));
