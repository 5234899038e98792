// Which decoder a file needs. Its first bytes decide, since extensions lie.
import { ImageError, truncated } from './errors.ts';
import type { Decoder } from './image.ts';
import { isEnviData } from './file-names.ts';
import { bytesOf } from './samples.ts';

export const signatureLength = 16;

/** Each signature is bytes as Latin-1, with `?` for any. */
const formats: [signatures: string[], load: () => Promise<Decoder>, extension: string][] = [
  [['\x89PNG\r\n\x1a\n'], () => import('./decoders/png.ts'), 'png'],
  [['\xff\xd8\xff'], () => import('./decoders/jpeg.ts'), 'jpg'],
  [['RIFF????WEBP'], () => import('./decoders/webp.ts'), 'webp'],
  [['II*\0', 'MM\0*', 'II+\0', 'MM\0+'], () => import('./tiff/read.ts'), 'tif'],
  [['BM'], () => import('./decoders/bmp.ts'), 'bmp'],
  [['P1', 'P2', 'P3', 'P4', 'P5', 'P6'], () => import('./decoders/pnm.ts'), 'pnm'],
  [['\x93NUMPY'], () => import('./decoders/npy.ts'), 'npy'],
  [['MATLAB'], () => import('./decoders/mat.ts'), 'mat'],
];

// Importing a module again takes a share of a small frame's time.
const loaded = new Map<unknown, Promise<Decoder>>();

const foreign = Object.entries({
  GIF8: 'a GIF',
  '????ftyp': 'HEIF, AVIF or video',
  '????jP  ': 'JPEG 2000',
  '\xff\x0a': 'JPEG XL',
  '????JXL ': 'JPEG XL',
  'v/1\x01': 'OpenEXR',
  '8BPS': 'a Photoshop file',
  '\x89HDF': 'HDF5',
  'SIMPLE  =': 'FITS',
  '%PDF': 'a PDF',
  'PK\x03\x04': 'a ZIP archive',
  '\x1f\x8b': 'compressed with gzip',
  'P7\n': 'a PAM image',
  'version https://': 'a Git LFS pointer',
});

/** Whether they agree as far as both go. */
const agree = (start: string, signature: string) =>
  signature.split('').every((byte, at) => byte === '?' || at >= start.length || start[at] === byte);

/** The usual extension of a whole file's format, for a file whose name has none. */
export function extensionFor(bytes: Uint8Array): string | undefined {
  const start = bytesOf(bytes).toString('latin1', 0, signatureLength);
  return formats.find(([signatures]) => signatures.some((signature) => agree(start, signature)))?.[2];
}

/** `head` is the file's first `signatureLength` bytes, or all that it has. */
export function decoderFor(name: string, head: Uint8Array): Promise<Decoder> {
  const start = bytesOf(head).toString('latin1', 0, signatureLength);
  if (start === '') throw truncated(`${name} is empty`);
  const startsWith = (signature: string) => start.length >= signature.length && agree(start, signature);
  const format = formats.find(([signatures]) => signatures.some(startsWith));
  if (format) {
    const decoder = loaded.get(format) ?? format[1]();
    loaded.set(format, decoder);
    return decoder;
  }

  if (isEnviData(name)) throw truncated(`${name} has no ENVI header (.hdr) of the same name beside it`);
  if (formats.some(([signatures]) => signatures.some((signature) => agree(start, signature)))) {
    throw truncated(`${name} ends within its first bytes`);
  }
  // A network share shows a file at its full size, filled with zeros, while it is being copied.
  if (head.subarray(0, signatureLength).every((byte) => byte === 0)) throw truncated(`${name} begins with zeros`);
  const kind = foreign.find(([signature]) => startsWith(signature))?.[1];
  const finding = kind ? `is ${kind}` : `begins with ${JSON.stringify(start.replace(/[^ -~]/g, '·'))}`;
  throw new ImageError(
    'unsupported',
    `${name} ${finding}, but segline reads TIFF, ENVI with its .hdr, PNG, JPEG, WebP, BMP, PNM, NumPy .npy and MATLAB .mat.`,
  );
}
