import type { Address } from '../../segmentation/kernel-memory.ts';
import { type GradingWorkspace, inGradingWorkspace } from '../workspace.ts';

export type Workspace = GradingWorkspace;

/** The planes that are held at once while one object that fills the frame is judged. */
export const bytesPerCell = 200;

/** Lends an empty workspace to work on so many cells. */
export const inWorkspace = <Result>(cells: number, work: (workspace: Workspace) => Result): Result =>
  inGradingWorkspace(bytesPerCell * cells, work);

/** Copies an array into the kernels' memory, as it is. */
export function copyIn(workspace: Workspace, { buffer, byteOffset, byteLength }: ArrayBufferView): Address {
  const address = workspace.kernels.reserve(byteLength);
  workspace.view(Uint8Array, address, byteLength).set(new Uint8Array(buffer, byteOffset, byteLength));
  return address;
}
