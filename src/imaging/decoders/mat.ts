// A MATLAB file that holds one cube, or nothing but one matrix.
import { inflateSync } from 'node:zlib';
import { bandAxisOf } from '../axes.ts';
import { corrupt, ImageError } from '../errors.ts';
import { type FileView, type Header, type Image, type ImageFile, metadataIn, viewOf } from '../image.ts';
import { checkShape } from '../limits.ts';
import { converted } from '../samples.ts';
import { readVariables, type Variable } from './mat-variables.ts';
import { byteLengthOf, fromColumns, unpack } from './raw.ts';

const mostListed = 8;

const listed = (variables: Variable[]) =>
  variables
    .slice(0, mostListed)
    .map(
      ({ name, axes, samples }) =>
        `${JSON.stringify(name)} (${samples ? axes.join(' × ') : 'no array of real numbers'})`,
    )
    .join(', ') + (variables.length > mostListed ? ' and more' : '');

/** A matrix beside other variables may be anything, such as a cube's pixels as columns, so it counts only alone. */
function imageAmong(name: string, variables: Variable[]): Required<Variable> {
  const withAxes = (count: number) =>
    variables.filter(({ axes, samples }) => samples && axes.length === count && axes.every((size) => size > 1));
  const candidates = variables.length === 1 ? [...withAxes(3), ...withAxes(2)] : withAxes(3);
  if (candidates.length === 1) return candidates[0] as Required<Variable>;
  const finding =
    candidates.length > 1 ? `several cubes: ${listed(candidates)}` : `no cube, only ${listed(variables) || 'objects'}`;
  throw new ImageError('unsupported', `${name} holds ${finding}. Save the image by itself, as rows × columns × bands.`);
}

async function survey(file: FileView) {
  const { variables, bigEndian } = await readVariables(file);
  const variable = imageAmong(file.name, variables);
  const { type, storedType, start, end, isLogical } = variable.samples;
  const [first = 0, middle = 0, last = 1] = variable.axes;
  const bandsFirst = bandAxisOf(first, middle, last) === 'first';
  const shape = bandsFirst
    ? { width: last, height: middle, bands: first }
    : { width: middle, height: first, bands: last };
  checkShape(file.name, shape, type);
  const words = [
    'MATLAB',
    `variable ${variable.name}`,
    variable.element.isCompressed && 'compressed',
    bandsFirst && 'bands first',
  ];
  const header: Header = {
    format: words.filter(Boolean).join(', '),
    ...shape,
    type,
    fullScale: isLogical ? 1 : undefined,
  };
  if (end - start !== byteLengthOf({ ...header, type: storedType }))
    throw corrupt(file.name, `the samples of ${listed([variable])} do not fit its size`);
  return { header, variable, layout: { interleave: bandsFirst ? 'bip' : 'bsq', bigEndian } as const };
}

function samplesOf({ name, bytes }: ImageFile, { element, samples }: Required<Variable>): Uint8Array {
  let unpacked = bytes.subarray(element.start, element.end);
  try {
    // An element is padded to a multiple of 8 bytes.
    if (element.isCompressed) unpacked = inflateSync(unpacked, { maxOutputLength: samples.end + 8 });
  } catch (error) {
    throw corrupt(name, `its compressed samples cannot be read (${(error as Error).message})`);
  }
  if (unpacked.length < samples.end) throw corrupt(name, 'its variable ends before its last sample');
  return unpacked.subarray(samples.start, samples.end);
}

export const readHeader = async (file: FileView) => (await survey(file)).header;

export async function decode(file: ImageFile): Promise<Image> {
  const { header, variable, layout } = await survey(viewOf(file));
  const stored = unpack(samplesOf(file, variable), { ...header, type: variable.samples.storedType }, layout);
  const image = fromColumns({ ...metadataIn(header), data: stored });
  return { ...image, data: converted(image.data, header.type) };
}
