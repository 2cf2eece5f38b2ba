import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

/** Stands where ntfy, Slack or Healthchecks would, on loopback. */
export class WebhookServer {
  status = 200;
  /** Each body, with the path that it came to and the status that it got. */
  readonly received: any[] = [];
  readonly #server = createServer(async (request, response) => {
    this.received.push({ ...((await json(request)) as object), path: request.url, status: this.status });
    response.writeHead(this.status).end();
  });

  static async start(): Promise<WebhookServer> {
    const hook = new WebhookServer();
    await once(hook.#server.listen(0, '127.0.0.1'), 'listening');
    return hook;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/hook`;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.closeAllConnections();
    await this.#server[Symbol.asyncDispose]();
  }
}
