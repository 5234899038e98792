// The WebAssembly module of planes, scenes, defects and classes.
import {
  type Address,
  type Arena,
  type FrameKernels,
  type KernelMemory,
  workspacesOf,
} from '../segmentation/kernel-memory.ts';
import { kernelsBase64 } from './kernels.generated.ts';
import type { PlaneKernels } from './planes/kernel-types.ts';
import type { SceneKernels } from './scene/kernel-types.ts';
import type { VerdictKernels } from './verdict/kernel-types.ts';

/** What kernels/index.ts exports. */
interface GradingKernels extends FrameKernels, PlaneKernels, SceneKernels, VerdictKernels {
  findPatches(frame: Address, labels: Address, startLabels: Address, patchOf: Address, startCount: number): Address;
  looksOf(spectra: Address, count: number, bands: number, dark: number, brightnessWeight: number): Address;
  describePatches(
    patches: Address,
    dark: number,
    brightnessWeight: number,
    axes: Address,
    axisCount: number,
    withSurround: boolean,
  ): Address;
  nearestRows(points: Address, count: number, centres: Address, centreCount: number, vectors: number): Address;
}

export type GradingWorkspace = KernelMemory<GradingKernels>;

/** Lends an empty workspace to work that needs about `bytes`. */
export const inGradingWorkspace = workspacesOf<GradingKernels>(kernelsBase64).inSpareWorkspace;

/** Copies an array into the kernels' memory, as it is. */
export function copyIn(workspace: KernelMemory<Arena>, { buffer, byteOffset, byteLength }: ArrayBufferView): Address {
  const address = workspace.kernels.reserve(byteLength);
  workspace.view(Uint8Array, address, byteLength).set(new Uint8Array(buffer, byteOffset, byteLength));
  return address;
}

/** A count of floats, rounded up to whole vectors. */
export const padded = (length: number) => 4 * Math.ceil(length / 4);
