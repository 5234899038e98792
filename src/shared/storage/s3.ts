// The one S3 client, for stores and inputs alike.
import { GetObjectCommand, ListObjectsV2Command, type ListObjectsV2CommandInput, S3Client } from '@aws-sdk/client-s3';
import { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS, NODE_REGION_CONFIG_OPTIONS } from '@smithy/core/config';
import { statusOf } from '../contracts/errors.ts';

const { env } = process;
// The SDK is pinned to a release for Node 20, so its warning about later releases does not apply.
env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL;

// Where neither a variable nor the profile names one, the SDK would ask EC2's metadata address. A redirect finds it too.
const region = loadConfig(
  {
    ...NODE_REGION_CONFIG_OPTIONS,
    environmentVariableSelector: () => env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined,
    default: 'us-east-1',
  },
  NODE_REGION_CONFIG_FILE_OPTIONS,
);

// The client hands these on to its credential providers: a file that was renewed must be read anew.
const credentialOptions = { ignoreCache: true };

export const s3 = new S3Client({
  // Other servers than Amazon's address by path.
  ...(endpoint && { forcePathStyle: true }),
  region,
  ...credentialOptions,
  followRegionRedirects: true,
  requestChecksumCalculation: 'WHEN_REQUIRED',
  responseChecksumValidation: 'WHEN_REQUIRED',
  // By default a silent server is waited for without end.
  requestHandler: { connectionTimeout: 10_000, socketTimeout: 30_000 },
});

/** The server refuses the keys themselves, whatever is asked with them. */
export const isKeyFault = (error: unknown) =>
  /^(ExpiredToken|TokenRefreshRequired|InvalidToken|InvalidAccessKeyId|SignatureDoesNotMatch|RequestTimeTooSkewed)$/.test(
    (error as Error).name,
  );

// The SDK keeps keys for ever where they come with no expiry time, as from a file that another program renews.
s3.middlewareStack.add((next) => async (request) => {
  try {
    return await next(request);
  } catch (error) {
    if (isKeyFault(error)) await s3.config.credentials({ forceRefresh: true }).catch(() => {});
    throw error;
  }
});

export function locate(address: string): { Bucket: string; Key: string } {
  const [Bucket = '', ...path] = address.slice('s3://'.length).split('/');
  return { Bucket, Key: path.join('/') };
}

/** A missing bucket counts too, since some servers make it at the first write. */
export function ifNoSuchKey(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

export async function getObject(
  address: string,
  Range?: string,
): Promise<{ bytes: Buffer; etag?: string } | undefined> {
  const response = await s3.send(new GetObjectCommand({ ...locate(address), Range })).catch(ifNoSuchKey);
  const body = await response?.Body?.transformToByteArray();
  return body && { bytes: Buffer.from(body.buffer, body.byteOffset, body.length), etag: response?.ETag };
}

/** What lies under a folder, a page at a time, by path from that folder. With `start`, only paths that start so. */
export async function* listPages(folder: string, { shallow = false, after = '', start = '' } = {}) {
  const { Bucket, Key } = locate(folder);
  const Prefix = Key && `${Key}/`;
  // XML cannot carry every character that a key can.
  const request: ListObjectsV2CommandInput = { Bucket, Prefix: Prefix + start, EncodingType: 'url' };
  if (shallow) request.Delimiter = '/';
  if (after) request.StartAfter = locate(after).Key;
  for (;;) {
    const page = await s3.send(new ListObjectsV2Command(request)).catch(ifNoSuchKey);
    if (!page) return;
    const pathOf = (key = '') =>
      (page.EncodingType === 'url' ? decodeURIComponent(key.replaceAll('+', ' ')) : key).slice(Prefix.length);
    const files = (page.Contents ?? []).map((object) => ({ path: pathOf(object.Key), etag: object.ETag }));
    yield {
      isLast: !page.IsTruncated,
      // Consoles mark a folder with an empty object whose key ends in a slash.
      files: files.filter(({ path }) => path !== '' && !path.endsWith('/')),
      folders: (page.CommonPrefixes ?? []).map((common) => pathOf(common.Prefix).slice(0, -1)),
    };
    if (!page.IsTruncated) return;
    // By its own token, SeaweedFS 4.09 skips or repeats keys under a nested prefix.
    const last = shallow ? undefined : files.at(-1);
    request.ContinuationToken = last ? undefined : page.NextContinuationToken;
    if (last) request.StartAfter = Prefix + last.path;
  }
}
