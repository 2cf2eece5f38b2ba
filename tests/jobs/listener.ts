import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Takes any request on loopback and keeps it, until the test ends. */
export async function startListener() {
  const server = createServer(async (request, response) => {
    const { url: path = '', headers } = request;
    listener.received.push({ path, headers, body: await text(request) });
    response.writeHead(listener.status).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const listener = {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    status: 200,
    received: [] as { path: string; headers: any; body: string }[],
  };
  return listener;
}

export type Listener = Awaited<ReturnType<typeof startListener>>;
