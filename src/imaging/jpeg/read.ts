// The pixels of a JPEG as cameras write one, just as sharp gives them. A call into sharp costs more than all of a small frame.
import type { Raster } from '../../segmentation/types.ts';
import { keptBytes, scratchOf } from '../scratch.ts';
import { endOfImage, markers, segmentsOf, zigzag } from './segments.ts';

interface Component {
  /** Its blocks in a unit. */
  across: number;
  down: number;
  /** In zigzag order. */
  steps: Uint8Array;
  /** Its DC and AC tables, as the file holds them. */
  codes: Uint8Array[];
}

interface Scan {
  width: number;
  height: number;
  components: [Component, ...Component[]];
  /** The units between two restart markers, or 0. */
  interval: number;
  stream: Uint8Array;
}

/** How far the kernels may overrun a row or the stream. */
const slack = 512;
/** Room for a table of codes as the kernel prepares it. */
const codesBytes = 2304;
const componentWords = 8;
/** Of the components, with their steps and codes. */
const tablesBytes = 2 ** 15;

function* tablesIn(body: Buffer, lengthAt: (start: number) => number): Generator<[id: number, table: Uint8Array]> {
  for (let at = 0; at < body.length; at += 1 + lengthAt(at + 1)) {
    const table = body.subarray(at + 1, at + 1 + lengthAt(at + 1));
    if (table.length === lengthAt(at + 1) && table.length <= 16 + 256) yield [body[at] as number, table];
  }
}

/** Nothing unless it is baseline, in one scan, and grey or YCbCr with the colour whole or halved. */
function scanOf(bytes: Uint8Array): Scan | undefined {
  const [steps, codes] = [new Map<number, Uint8Array>(), new Map<number, Uint8Array>()];
  let [frame, interval] = [undefined as Buffer | undefined, 0];
  for (const { marker, body, end } of segmentsOf(bytes)) {
    const codesLength = (at: number) => body.subarray(at, at + 16).reduce((sum, count) => sum + count, 16);
    if (marker === markers.baselineFrame) frame = body;
    else if (marker === markers.steps) {
      for (const [id, table] of tablesIn(body, () => 64)) {
        if (id > 3) return undefined;
        steps.set(id, table);
      }
    } else if (marker === markers.codes) for (const [id, table] of tablesIn(body, codesLength)) codes.set(id, table);
    else if (marker === markers.restarts && body.length === 2) interval = body.readUInt16BE(0);
    else if (marker === markers.adobe && body[11] !== 1) return undefined;
    if (marker !== markers.scan) continue;

    const count = body[0] ?? 0;
    const isWhole = body.subarray(1 + 2 * count).toString('hex') === '003f00';
    if (frame?.length !== 6 + 3 * count || (count !== 1 && count !== 3) || !isWhole) return undefined;
    const components = [];
    for (let index = 0; index < count; index++) {
      const [id = 0, sampling = 0, stepsId = 0] = frame.subarray(6 + 3 * index);
      const [scanId, codesIds = 0] = body.subarray(1 + 2 * index);
      const [own, dc, ac] = [steps.get(stepsId), codes.get(codesIds >> 4), codes.get(16 + (codesIds & 15))];
      const isUsual = sampling === 0x11 || (index === 0 && (sampling === 0x21 || sampling === 0x22));
      // Components that are named by letters may be red, green and blue.
      if (!own || !dc || !ac || !isUsual || id !== scanId || id > 3) return undefined;
      const [across, down] = count === 1 ? [1, 1] : [sampling >> 4, sampling & 15];
      components.push({ across, down, steps: own, codes: [dc, ac] });
    }
    const size = { width: frame.readUInt16BE(3), height: frame.readUInt16BE(1) };
    return { ...size, components: components as Scan['components'], interval, stream: bytes.subarray(end) };
  }
}

/** Nothing for a rarer kind, a large picture, or one with any flaw, all of which are for sharp. */
export function decodeBaseline(bytes: Uint8Array): Raster | undefined {
  const scan = scanOf(bytes);
  // libjpeg widens the colour of a picture under 5 pixels wide in another way.
  if (!scan || scan.width < 5) return undefined;
  const { width, height, components, stream } = scan;
  const [{ across, down }] = components;
  const [unitsAcross, unitsDown] = [Math.ceil(width / 8 / across), Math.ceil(height / 8 / down)];
  const units = unitsAcross * unitsDown;
  const planesBytes = 64 * units * (across * down + components.length - 1);
  const rowBytes = 3 * width + slack;
  const needed = tablesBytes + 2 * (stream.length + slack) + planesBytes + 4 * rowBytes;
  if (needed > keptBytes) return undefined;

  const { kernels, memory, start } = scratchOf(needed);
  let free = start;
  const take = (length: number) => (free += Math.ceil(length / 4) * 4) - Math.ceil(length / 4) * 4;
  const put = (contents: Uint8Array) => {
    memory.set(contents, free);
    return take(contents.length);
  };
  const records = new Uint32Array(
    memory.buffer,
    take(4 * componentWords * components.length),
    componentWords * components.length,
  );
  const planes: { at: number; stride: number }[] = [];
  for (const [index, component] of components.entries()) {
    const steps = new Uint16Array(memory.buffer, take(128), 64);
    component.steps.forEach((step, at) => (steps[zigzag[at] as number] = step));
    const tables = component.codes.map(() => take(codesBytes));
    if (!component.codes.every((counts, at) => kernels.prepareJpegCodes(put(counts), tables[at] as number)))
      return undefined;
    const plane = {
      at: take(64 * units * component.across * component.down),
      stride: 8 * unitsAcross * component.across,
    };
    planes.push(plane);
    records.set(
      [component.across, component.down, plane.at, plane.stride, steps.byteOffset, ...tables],
      index * componentWords,
    );
  }
  const [places, source] = [put(zigzag), put(stream)];
  memory.set(endOfImage, source + stream.length);
  const top = take(stream.length + slack) + stream.length + slack;
  const interval = scan.interval || units;
  if (!kernels.decodeJpegScan(source, top, places, records.byteOffset, components.length, unitsAcross, units, interval))
    return undefined;

  const bands = components.length;
  const data = new Uint8Array(width * height * bands);
  const [sums, rgb, ...widened] = [take(rowBytes) + 2, take(rowBytes), take(rowBytes), take(rowBytes)];
  const rowOf = (index: number, y: number) => (planes[index]?.at as number) + y * (planes[index]?.stride as number);
  const [rgbRow, lastRow] = [memory.subarray(rgb, rgb + 3 * width), Math.ceil(height / down) - 1];
  function colourRow(index: number, y: number): number {
    if (across === 1) return rowOf(index, y);
    const near = Math.floor(y / down);
    const far = down === 1 ? near : Math.min(lastRow, Math.max(0, near + (y % 2 ? 1 : -1)));
    const target = widened[index - 1] as number;
    kernels.widenJpegRow(rowOf(index, near), rowOf(index, far), Math.ceil(width / 2), down > 1, sums, target);
    return target;
  }
  for (let y = 0; y < height; y++) {
    if (bands === 3) kernels.jpegRowToRgb(rowOf(0, y), colourRow(1, y), colourRow(2, y), width, rgb);
    data.set(bands === 3 ? rgbRow : memory.subarray(rowOf(0, y), rowOf(0, y) + width), y * width * bands);
  }
  return { width, height, bands, data };
}
