// The settings that several commands share. A name here is the flag `--like-this` and the variable `SEGLINE_LIKE_THIS`.
import ms, { type StringValue } from 'ms';
import * as z from 'zod/mini';

interface Help {
  /** What stands for the value in `--help`. */
  placeholder?: string;
  /** The value may hold a password, so no message repeats it. */
  secret?: boolean;
  /** Other commands mean something else by this name, so its variable and its key in the config file are theirs. */
  flagOnly?: boolean;
}

export function setting<Schema extends z.ZodMiniType>(description: string, schema: Schema, help: Help = {}): Schema {
  z.globalRegistry.add(schema, { description, ...help });
  return schema;
}

export const toggle = (description: string) => setting(description, z._default(z.boolean(), false));
export const text = () => z.string().check(z.minLength(1, 'expected some text'));
export const count = () => z.int().check(z.gte(1));

/** Some tools write months as `M`, and others minutes. */
export const noCapitalM = z.regex(
  /^(?![\d.]+ ?M$)/,
  'M could mean minutes or months. Write 6m for six minutes, or 180d for six months',
);

/** `90`, `500ms`, `30s`, `10m`, `12h` or `7d`, as seconds. */
export function duration(...checks: z.core.$ZodCheck<string>[]) {
  const form = /^(\d*\.?\d+) ?(ms|s|m|h|d)?$/i;
  const error = 'expected a time such as 500ms, 30s, 10m, 12h or 7d';
  // The library would read a bare number as milliseconds.
  const toSeconds = (written: string) => ms(written.replace(/\d$/, '$&s') as StringValue) / 1000;
  return z.pipe(z.coerce.string().check(noCapitalM, z.regex(form, error), ...checks), z.transform(toSeconds));
}

/** `800MB`, `4G` or `1.5GiB`, as bytes. */
function byteCount() {
  const form = /^(\d*\.?\d+) ?([mgt])(i?)b?$/i;
  const toBytes = (written: string) => {
    const [, amount, unit = '', binary] = form.exec(written.toLowerCase()) ?? [];
    return Number(amount) * (binary ? 1024 : 1000) ** (2 + 'mgt'.indexOf(unit));
  };
  return z.pipe(z.coerce.string().check(z.regex(form, 'expected a size such as 800MB or 4GB')), z.transform(toBytes));
}

/** Safe as a folder's name, in a key of Redis or S3, and in a shell. */
export const plainName = () =>
  z
    .string()
    .check(
      z.regex(
        /^[A-Za-z0-9][\w.-]{0,99}$/,
        'expected up to 100 letters, digits, ".", "_" or "-", from a letter or digit',
      ),
    );

const storeAddress = text().check(
  z.regex(/^(s3:\/\/[^/]+|(?![a-z][a-z0-9+.-]*:\/\/))/i, 'expected a folder or s3://bucket/prefix'),
  z.regex(
    /^(?!s3:\/\/[^/]*[:@])/i,
    'expected the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and a server in AWS_ENDPOINT_URL',
  ),
);
const redisUrl = () =>
  z.url({ protocol: /^rediss?$/, error: 'expected redis://host:port, or rediss:// for TLS' }).check(
    // Otherwise a part of the password would be taken for the host, and shown.
    z.regex(
      /^\w+:\/\/(([^/?#%]|%[\da-f]{2})*@)?[^/?#@]+(\/\d*)?(\?[^@]*)?$/i,
      'expected / ? # and % in a password as %2F %3F %23 and %25',
    ),
  );
const redisHelp = { placeholder: 'url', secret: true };
export const optionalRedis = (description: string) => setting(description, z.optional(redisUrl()), redisHelp);
export const requiredRedis = setting('the Redis that holds the queue', redisUrl(), redisHelp);

export const storeSettings = {
  out: setting('where the results are kept: a folder or s3://bucket/prefix', storeAddress, { placeholder: 'store' }),
};

export const queueSettings = {
  redis: optionalRedis('hand the frames to workers through this Redis'),
  queue: setting("the queue's name, to keep several apart in one Redis", z._default(plainName(), 'segline'), {
    placeholder: 'name',
  }),
};

export const poolSettings = {
  concurrency: setting('how many frames at once (default: the cores that it may use)', z.optional(count())),
  memory: setting(
    "what the frames in hand may take together (default: three quarters of the machine's or the container's)",
    z.optional(byteCount()),
    { placeholder: 'size' },
  ),
  timeLimit: setting(
    'fail a frame that takes longer to decode and segment',
    z.prefault(
      duration().check(z.refine((seconds) => seconds > 0 && seconds <= 86_400 * 7, 'expected over 0, up to 7d')),
      '10m',
    ),
    { placeholder: 'time' },
  ),
};

export const lineSettings = {
  line: setting("the line's name in the metrics", z._default(plainName(), 'default'), { placeholder: 'name' }),
};

export const serverSettings = (defaultPort: number) => ({
  port: setting(
    'the port to serve on; 0 picks a free one',
    z._default(z.int().check(z.gte(0), z.lte(65_535)), defaultPort),
  ),
  host: setting('the address to serve on', z._default(text(), '127.0.0.1'), { placeholder: 'address' }),
});

export const tokenSettings = {
  token: setting(
    'the secret that clients must give; needed beyond loopback',
    z.optional(z.string().check(z.regex(/^[!-~]+$/, 'expected ASCII with no spaces'))),
    { placeholder: 'secret', secret: true },
  ),
};

export const logSettings = {
  logLevel: setting('the least that is logged', z._default(z.enum(['debug', 'info', 'warn', 'error']), 'info')),
};

/** `--run`. Each command names its runs in its own way. */
export const runNameSetting = (byDefault: string) =>
  setting(`the run's name (default: ${byDefault})`, z.optional(plainName()), { placeholder: 'name' });

export const runSettings = {
  run: runNameSetting('the method and a hash of the recipe'),
  stack: toggle('make one frame of each folder, with a file for each band'),
};

export const jsonSettings = { json: toggle('print JSON, one object a line') };

export const dryRunSettings = { dryRun: toggle('tell what it would do, and change nothing') };
