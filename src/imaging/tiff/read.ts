// TIFF, BigTIFF and GeoTIFF.
import type { Raster } from '../../segmentation/types.ts';
import { firstBands } from '../bands.ts';
import { ImageError } from '../errors.ts';
import {
  type FileView,
  type Image,
  type ImageFile,
  type Metadata,
  metadataIn,
  type StoredHeader,
  viewOf,
} from '../image.ts';
import { interleavePlanes } from '../interleave.ts';
import { checkShape } from '../limits.ts';
import { orient, orientedSize } from '../orient.ts';
import { bothValid, splitAlpha, validUnless } from '../valid-pixels.ts';
import { assemble, storedAlike } from './assemble.ts';
import { certainAlphaOf, hasDoubtfulAlpha, meaningOf } from './colours.ts';
import { type Contents, readContents } from './contents.ts';
import { fourthBandNote, isTransparency } from './fourth-band.ts';
import { decodeByLibtiff } from './libtiff.ts';
import { georeferencingOf, unequalGainsOf, wavelengthsOf } from './metadata.ts';
import type { Page } from './page.ts';
import { needsUnpacking } from './unpack.ts';

/** Georeferencing places the rows as they are stored, so with it a map viewer turns nothing. */
const orientationOf = (page: Page) => (georeferencingOf(page) ? 1 : (page.directory.number('Orientation') ?? 1));

function describe({ bigTiff, pages, pictures, mask }: Contents): string {
  const [page] = pages;
  return [
    georeferencingOf(page) ? 'GeoTIFF' : !bigTiff && 'TIFF',
    bigTiff && 'BigTIFF',
    page.compression.name,
    page.tiled ? 'tiles' : 'strips',
    page.planes > 1 && 'planar',
    pages.length > 1 && 'a page for each band',
    !page.littleEndian && 'big-endian',
    needsUnpacking(page) && `${page.bits}-bit`,
    meaningOf(page).kind,
    hasDoubtfulAlpha(page) && 'band 4 tagged as alpha',
    mask && 'with a mask',
    pictures > 1 && `the first of ${pictures} pictures`,
  ]
    .filter(Boolean)
    .join(', ');
}

function headerOf(contents: Contents): StoredHeader {
  const { pages } = contents;
  const [page] = pages;
  const { bands, type, nodata } = meaningOf(page);
  if (pages.some((other) => other.type !== type || other.bits !== page.bits)) {
    throw new ImageError('unsupported', `${page.name} has pages of different sample types, but bands must be of one.`);
  }
  const shape = { ...orientedSize(page, orientationOf(page)), bands: bands * pages.length };
  checkShape(page.name, shape, type);
  const wavelengths = pages.flatMap((each) => {
    const alpha = certainAlphaOf(each);
    const samples = firstBands(each.bands).filter((sample) => sample !== alpha);
    return wavelengthsOf(each, samples) ?? [];
  });
  const scales = pages.map((each) => meaningOf(each).fullScale);
  return {
    ...shape,
    format: describe(contents),
    type,
    nodata,
    fullScale: scales.includes(undefined) ? undefined : Math.max(...(scales as number[])),
    wavelengths: wavelengths.length === shape.bands ? wavelengths : undefined,
    georeferencing: georeferencingOf(page),
    gains: pages.length === 1 ? unequalGainsOf(page, bands) : undefined,
    // Many writers give 1 whatever they store.
    ...(orientationOf(page) > 1 && { orientation: orientationOf(page) }),
    ...(hasDoubtfulAlpha(page) && { mayHaveAlpha: true }),
  };
}

async function storedRaster(file: Uint8Array, page: Page): Promise<Raster> {
  const { width, height, bands } = page;
  return {
    width,
    height,
    bands,
    data: await (page.compression.libtiffBits ? decodeByLibtiff(file, page) : assemble(file, [page])),
  };
}

async function decodePages(file: Uint8Array, pages: Contents['pages']): Promise<Raster> {
  const [{ width, height, type }] = pages;
  const plain = pages.every((page) => !page.compression.libtiffBits && !meaningOf(page).convert);
  if (pages.length > 1 && plain && storedAlike(pages)) {
    return { width, height, bands: pages.length, data: await assemble(file, pages) };
  }
  const rasters: Raster[] = [];
  for (const page of pages) {
    const stored = await storedRaster(file, page);
    rasters.push(meaningOf(page).convert?.(stored) ?? stored);
  }
  if (rasters.length === 1) return rasters[0] as Raster;
  const data = interleavePlanes(
    rasters.map((raster) => raster.data),
    type,
  );
  return { width, height, bands: pages.length, data, valid: rasters.map(({ valid }) => valid).reduce(bothValid) };
}

/** Some writers declare a largest value of 1 or 255 whatever they store. A sample of the samples shows it. */
function belies({ data }: Raster, { fullScale, nodata }: Metadata): boolean {
  if (fullScale === undefined) return false;
  const step = Math.ceil(data.length / 2 ** 16) | 1;
  for (let at = 0; at < data.length; at += step) if (Number(data[at]) > fullScale && data[at] !== nodata) return true;
  return false;
}

export async function readHeader(file: FileView): Promise<StoredHeader> {
  const contents = await readContents(file);
  const { offsets, byteCounts } = contents.pages.at(-1) as Page;
  const pixelsEnd = offsets.reduce((end, offset, block) => Math.max(end, offset + (byteCounts[block] ?? 0)), 0);
  return { ...headerOf(contents), pages: contents.pages.length * contents.pictures, pixelsEnd };
}

export async function decode(file: ImageFile): Promise<Image> {
  const contents = await readContents(viewOf(file));
  const header = metadataIn(headerOf(contents));
  const { pages, mask } = contents;
  let raster = await decodePages(file.bytes, pages);
  if (hasDoubtfulAlpha(pages[0])) {
    if (isTransparency(raster, pages[0])) {
      raster = splitAlpha(raster);
      header.wavelengths = wavelengthsOf(pages[0], firstBands(raster.bands));
    } else header.notes = [fourthBandNote];
  }
  if (mask) raster.valid = bothValid(raster.valid, validUnless(0, await storedRaster(file.bytes, mask)));
  if (belies(raster, header)) header.fullScale = undefined;
  return { ...header, ...orient(raster, orientationOf(pages[0])) };
}
