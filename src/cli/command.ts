import type { SettingSchemas, Settings } from '../shared/settings/resolve-settings.ts';

export interface CommandDefinition<Schemas extends SettingSchemas = SettingSchemas> {
  /** Each argument, as `<required>`, `[optional]` or `[many...]`, with its help. */
  arguments?: Record<string, string>;
  /** Each becomes a flag, a `SEGLINE_` variable and a key of the config file. */
  settings: Schemas;
  examples: string[];
  /** Gives the exit status, or nothing for 0. Import what is heavy in here, so that `--help` stays quick. */
  action(settings: Settings<Schemas>, args: string[]): Promise<number | void>;
}

export const defineCommand = <Schemas extends SettingSchemas>(definition: CommandDefinition<Schemas>) => definition;

export interface CommandEntry {
  summary: string;
  load(): Promise<{ default: CommandDefinition }>;
}
