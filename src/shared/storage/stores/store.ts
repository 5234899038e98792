import { FrameError, outageCode } from '../../contracts/errors.ts';

export interface NamedFile {
  name: string;
  bytes: Uint8Array | string;
  contentType?: string;
}

/**
 * Where runs are kept. Keys are paths with `/`. A reader sees a file whole or not at all.
 * `test/shared/storage/stores.test.ts` is the contract that every store keeps.
 */
export interface Store {
  /** An absolute path or `s3://bucket/prefix`. */
  readonly address: string;
  /**
   * The same store, for work on a run that exists. A folder whose mount has gone looks empty, so while the run is not
   * there, this one throws `RunMissing` where it would write or find nothing.
   */
  forRun(run: string): Store;
  addressOf(key: string): string;
  get(key: string): Promise<Buffer | undefined>;
  put(key: string, body: Uint8Array | string, contentType?: string): Promise<void>;
  /**
   * `put`, for a file that is written over and over: in a versioned bucket it removes the version that it wrote before.
   * Says whether it could, which it cannot where versions are locked.
   */
  replace(key: string, body: Uint8Array | string, contentType?: string): Promise<boolean>;
  /** Writes only where nothing is, and says whether it did. */
  create(key: string, body: Uint8Array | string, contentType?: string): Promise<boolean>;
  /**
   * Writes `files` into a folder, and creates the file that `makeLast` gives, in such a way that whoever sees that one
   * sees them all. Says whether it did create it.
   */
  createLast(folder: string, files: NamedFile[], makeLast: () => NamedFile): Promise<boolean>;
  delete(key: string): Promise<void>;
  /** Set once a `delete` has only hidden its file, as in a versioned bucket, and freed no space. */
  readonly keepsDeleted: boolean;
  /** Removes a folder of a run if it is empty, and so each one above it that this empties, short of the run's own. */
  removeEmptyFolder(folder: string): Promise<void>;
  /**
   * The keys under a folder, at any depth; with `after`, only those that sort after that key.
   * To start at a folder, end `after` with `/`: given its bare name, SeaweedFS skips all that it holds.
   */
  list(folder: string, after?: string): AsyncIterable<string>;
  /** The names of the folders directly in a folder, which is `''` for the top. */
  folders(folder: string): Promise<string[]>;
  /** A test for the JSON files under a folder that is cheap to repeat. It may miss what is written after this call. */
  presence(folder: string): Promise<(key: string) => boolean | Promise<boolean>>;
  /** Removes what writers that were killed long ago left half-written in a run. */
  sweep(run: string): Promise<void>;
}

/** `createLast`, one file at a time. */
export async function putThenCreate(store: Store, folder: string, files: NamedFile[], makeLast: () => NamedFile) {
  await Promise.all(files.map(({ name, bytes, contentType }) => store.put(`${folder}/${name}`, bytes, contentType)));
  const { name, bytes, contentType } = makeLast();
  return store.create(`${folder}/${name}`, bytes, contentType);
}

export class RunMissing extends FrameError {
  readonly folder: string;

  constructor(folder: string) {
    super(outageCode, `${folder} is not there any more. Is its disk or share still mounted?`);
    this.folder = folder;
  }
}

/** What macOS and Windows leave in any folder that someone looks at. No store lists it. */
export const isSystemFile = (key: string) => /(^|\/)(\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)$/.test(key);

export const jsonType = 'application/json';

export async function getJson<Value>(store: Store, key: string): Promise<Value | undefined> {
  const bytes = await store.get(key);
  try {
    return bytes && (JSON.parse(bytes.toString()) as Value);
  } catch (cause) {
    throw new SyntaxError(`${store.addressOf(key)} is damaged: it is not JSON. Delete it, and run again.`, { cause });
  }
}
