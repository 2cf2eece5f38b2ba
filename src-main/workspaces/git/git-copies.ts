import type { Copies } from '../copies.ts';

export function createCopies(_options: {
  folder: string;
  environment(this: void): Promise<NodeJS.ProcessEnv>;
}): Copies {
  return {} as Copies;
}
