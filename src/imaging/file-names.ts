// What one file is, judged by its name alone. Imports nothing, so that producers stay light.

const words = (text: string) => text.split(' ');
const formatOfExtension = new Map(
  Object.entries({
    png: 'png',
    jpeg: 'jpg jpeg jpe jfif',
    webp: 'webp',
    tiff: 'tif tiff btf tf8 gtif gtiff',
    bmp: 'bmp dib',
    pnm: 'pnm pbm pgm ppm',
    npy: 'npy',
    mat: 'mat',
    envi: 'hdr',
  }).flatMap(([format, extensions]) => words(extensions).map((extension) => [extension, format])),
);
const dataExtensions = new Set(words('raw img dat bil bsq bip flt bin cube envi hyspex'));
const sidecarExtensions = new Set(
  words('hdr xml log txt json csv ini yaml yml xmp tfw pgw jgw blw wld prj aux ovr msk sta stx enp qml md5'),
);
const unsupportedExtensions = new Set(words('gif heic heif avif jp2 jxl exr dng cr2 cr3 nef arw psd dcm fits h5 npz'));
const temporaryExtensions = new Set(words('tmp temp part partial filepart crdownload lock bak'));
const systemName = /^(thumbs\.db|desktop\.ini|__macosx|@eadir|\$recycle\.bin|system volume information|lost\+found)$/i;
// Specim writes WHITEREF_<id>, and Headwall one whiteReference for the folder.
const referenceFirst = /^(?<shade>whitedark|white|dark)[-_ ]?ref(?:erence)?(?:[-_ ](?<owner>.+))?$/i;
const referenceLast = /^(?<owner>.+)[-_ ](?<shade>white|dark)[-_ ]?ref(?:erence)?$/i;

const extensionOf = (name: string) => /\.([^./\\]+)$/.exec(name)?.[1]?.toLowerCase() ?? '';
export const withoutExtension = (name: string) => name.replace(/\.[^./\\]+$/, '');
/** A last part with no letter, or with three digits in a row, is a frame's number, as in `camera.f0001`. */
const hasExtension = (name: string) => /^(?!.*\d{3})\d*[a-z][a-z\d]*$/.test(extensionOf(name));
export const formatOf = (name: string) => formatOfExtension.get(extensionOf(name));

export const isImageName = (name: string) => formatOf(name) !== undefined || isEnviData(name);
export const isEnviHeader = (name: string) => extensionOf(name) === 'hdr';
/** Whether it has one of the usual extensions of an ENVI data file. */
export const isEnviData = (name: string) => dataExtensions.has(extensionOf(name));
export const isSidecar = (name: string) => sidecarExtensions.has(extensionOf(name));
export const isUnsupportedImage = (name: string) => unsupportedExtensions.has(extensionOf(name));
/** Whether its extension says nothing against its being an ENVI data file. */
export const mayBeEnviData = (name: string) =>
  hasExtension(name) &&
  !formatOf(name) &&
  !isSidecar(name) &&
  !isUnsupportedImage(name) &&
  !temporaryExtensions.has(extensionOf(name));
/** GDAL keeps the valid pixels of `a.tif` in `a.tif.msk`. */
export const isMaskFile = (name: string) => extensionOf(name) === 'msk';
export const maskFileOf = (name: string) => `${name}.msk`;
/** Whether a file is a whole image, but for its mask file, so that its folder need not be listed. */
export const standsAlone = (name: string) => formatOf(name) !== undefined && !isEnviHeader(name);

/** A walk takes no such file and enters no such folder. */
export const isHidden = (name: string) => name.startsWith('.') || systemName.test(name);

/** `a` for each of `a.png`, `a.hdr` and `a.bil.hdr`. */
export function stemOf(name: string): string {
  const stem = withoutExtension(name);
  return isEnviHeader(name) && isEnviData(stem) ? withoutExtension(stem) : stem;
}

/** Which reference a file is, and the stem of the capture that it serves: empty where it serves the whole folder. */
export function referenceIn(name: string): { shade: string; owner: string } | undefined {
  const stem = stemOf(name);
  const groups = (referenceFirst.exec(stem) ?? referenceLast.exec(stem))?.groups;
  return groups && { shade: (groups.shade as string).toLowerCase(), owner: groups.owner ?? '' };
}

/** Whether this name or address is of the dark frame that was taken with a white reference, at its exposure. */
export const isDarkOfWhite = (address: string) => /(^|[/\\])whitedark[-_ ]?ref[^/\\]*$/i.test(address);

function withoutExtensions(name: string): string {
  let stem = name;
  while (hasExtension(stem) && stem.lastIndexOf('.') > 0) stem = withoutExtension(stem);
  return stem;
}

/** What the names of one capture's files have in common, its own references too. Empty for a whole folder's reference. */
export function familyOf(name: string): string {
  const stem = withoutExtensions(name);
  return withoutExtensions(referenceIn(`${stem}.hdr`)?.owner ?? stem);
}

/**
 * Specim's cameras give each capture a folder, with previews and a reflectance cube that are made from it. For such a
 * file, this gives the headers that it may have been made from, as paths from its own folder. If one of them is among
 * the inputs, the file is no frame. `isBeside` tells whether its folder holds a name.
 */
export function originsOf(folderName: string, name: string, isBeside: (name: string) => boolean): string[] {
  const stem = withoutExtension(name);
  const isPreview = formatOf(name) === 'png';
  const id = folderName === 'results' && /^(?:REFLECTANCE|RGB(?:SCENE|VIEWFINDER|BACKGROUND))_(.+)$/.exec(stem)?.[1];
  if (id) return [`../capture/${id}.hdr`, ...(isPreview ? [`REFLECTANCE_${id}.hdr`] : [])];
  const isThumbnail = isPreview && (stem === folderName || isBeside('manifest.xml'));
  return isThumbnail ? [`capture/${stem}.hdr`, `results/REFLECTANCE_${stem}.hdr`] : [];
}
