import * as z from 'zod/mini';
import { recipeSettings } from '../../pipeline/recipe.ts';
import {
  count,
  duration,
  logSettings,
  runNameSetting,
  runSettings,
  serverSettings,
  setting,
  storeSettings,
  text,
  toggle,
  tokenSettings,
} from '../../shared/settings/settings.ts';
import { dispatchSettings } from '../dispatch.ts';

const time = { placeholder: 'time' };
const secretUrl = { placeholder: 'url', secret: true };
const upToADay = (least: number) =>
  duration().check(z.refine((seconds) => seconds >= least && seconds <= 86_400, `expected ${least * 1000}ms to 1d`));

export const feedSettings = {
  ...storeSettings,
  ...runSettings,
  run: runNameSetting('the line and a hash of the recipe'),
  stackSize: setting('as --stack, and take each folder once it holds this many image files', z.optional(count()), {
    placeholder: 'files',
  }),
  pages: setting('take each TIFF once it has this many pages', z.optional(count())),
  references: setting(
    'take each capture once it has these references',
    z.optional(z.enum(['both', 'white', 'dark', 'none'])),
  ),
  settle: setting(
    'how long a file that cannot show its end must be still to count as whole',
    z.prefault(upToADay(0), '2s'),
    time,
  ),
  patience: setting(
    'how long an unfinished capture waits for its references, pages or data before it fails',
    z.prefault(upToADay(0), '30s'),
    time,
  ),
  acceptPartial: toggle('after --patience, segment an unfinished capture as it is'),
  poll: setting('how often to look for changes that gave no event', z.prefault(upToADay(0.01), '250ms'), time),
  pollOnly: toggle("use none of the file system's events"),
  postedOnly: toggle('take only the frames that are posted'),
  stayPaused: toggle('wait while the run is paused or cancelled, instead of taking it up'),
  deadline: setting('record a frame that has waited this long as expired', z.optional(upToADay(0.001)), time),
  backlog: setting('the most frames that wait in memory; more wait in the folder', z._default(count(), 50_000)),
  webhook: setting(
    'post a message for each outcome here',
    z.optional(z.url({ protocol: /^https?$/, error: 'expected http://host/path or https://host/path' })),
    secretUrl,
  ),
  mqtt: setting(
    'publish a message for each outcome at this broker',
    z.optional(z.url({ protocol: /^(mqtts?|wss?)$/, error: 'expected mqtt://host:port, or mqtts:// for TLS' })),
    secretUrl,
  ),
  mqttTopic: setting(
    'the topic of those messages (default: segline/LINE/frames, or segline/LINE/items with --track)',
    z.optional(text().check(z.regex(/^[^#+\0]*$/, 'expected a topic with no # or +'))),
    { placeholder: 'topic' },
  ),
  ...serverSettings(8080),
  ...tokenSettings,
  ...recipeSettings,
  ...dispatchSettings,
  ...logSettings,
};
