import { networkInterfaces } from 'node:os';

/** Whether any interface has an address that could reach a model. It sends nothing, so it cannot know for sure. */
export function isOnline(): boolean {
  return Object.values(networkInterfaces()).some((addresses) =>
    addresses?.some(({ internal, address }) => !internal && !/^(169\.254\.|fe80:)/i.test(address)),
  );
}
