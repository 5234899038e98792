import * as z from 'zod/mini';
import { plainName, setting } from '../shared/settings/settings.ts';

/** `--run`, for a command that names its runs in its own way. */
export const runNameSetting = (byDefault: string) =>
  setting(`the run's name (default: ${byDefault})`, z.optional(plainName()), { placeholder: 'name' });
