import { z } from 'zod';

/** The first process of a tree. A pid is reused, so `birth` tells this process from a later one with its number. */
export const processRootSchema = z.object({ pid: z.int().positive(), birth: z.string() });

export type ProcessRoot = z.output<typeof processRootSchema>;

/** What is known of a tree that has to end. */
export const processTreeSchema = z.object({
  /** Every process of the tree inherits this in its environment. For a turn it is the message's id. */
  mark: z.string(),
  /** Unknown when the app died between starting the process and storing it. */
  root: processRootSchema.optional(),
});

export type ProcessTree = z.output<typeof processTreeSchema>;
