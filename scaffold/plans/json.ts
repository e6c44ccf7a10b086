import { z } from 'zod/mini';
import { Refusal } from '../../src/system/errors.ts';

/** These tools write null, or nothing, for what is empty. */
export function maybe<T>(schema: z.ZodMiniType<T>): z.ZodMiniType<T | undefined> {
  return z.pipe(
    z.nullish(schema),
    z.transform((value) => value ?? undefined),
  );
}

export const ID: z.ZodMiniType<string> = z.pipe(z.union([z.string(), z.number()]), z.transform(String));
export const TITLE: z.ZodMiniType<string> = z.string().check(z.trim(), z.minLength(1));
export const PROSE: z.ZodMiniType<string | string[] | undefined> = maybe(z.union([z.string(), z.array(z.string())]));

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A task that cannot be read refuses the plan, since leaving it out would cut the plan short. */
export function parseEach<T>(schema: z.ZodMiniType<T>, items: unknown[], noun: string): T[] {
  return items.map((item, index) => {
    const { data, error } = schema.safeParse(item);
    if (!error) return data;
    const key = error.issues[0]?.path.join('.');
    throw new Refusal(
      `${noun} ${index + 1} ${key ? `has no \`${key}\` that can be read` : 'is not an object'}. Correct it.`,
    );
  });
}
