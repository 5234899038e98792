import * as z from 'zod/mini';
import { UsageError } from '../../shared/contracts/errors.ts';
import type { Size } from '../types.ts';
import type { Drawing } from './shapes.ts';

export interface Shape {
  /** A number, where nothing names YOLO's classes. */
  label: string | number;
  draw(drawing: Drawing): void | Promise<void>;
}

/** What an annotation tool saved for one picture. */
export interface Annotation {
  /** The picture's path, where the file gives one. */
  picture?: string;
  /** The size that the shapes were drawn at, where the file gives one. */
  size?: Size;
  shapes: Shape[];
}

/** `tool` is what the file plainly comes from, so a fault in it is no reason to pass it over. */
export function parseAs<Parsed>(tool: string, schema: z.ZodMiniType<Parsed>, value: unknown, address: string): Parsed {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const place = z.core.toDotPath(error.issues[0]?.path ?? []);
  throw new UsageError(`${address} looks like a file of ${tool}, but its ${place} is not as ${tool} writes it.`);
}
