import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { createInterface } from 'node:readline';

/** A client with no manners: it writes any bytes, and reads only when asked to. */
export class Wire {
  readonly socket: Socket;
  readonly closed: Promise<unknown>;
  #lines: AsyncIterator<string> | undefined;

  private constructor(socket: Socket) {
    this.socket = socket;
    // Being cut off is an outcome under test, and shows as the end of the lines.
    socket.on('error', () => undefined);
    this.closed = new Promise((resolve) => socket.on('close', resolve));
  }

  static async to(path: string): Promise<Wire> {
    const wire = new Wire(connect(path));
    await once(wire.socket, 'connect');
    return wire;
  }

  send(...requests: object[]): void {
    this.socket.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(''));
  }

  /** The next line, or undefined once the connection has ended. A line cut short is left out. */
  async next(): Promise<any> {
    if (!this.#lines && this.socket.destroyed) return undefined;
    this.#lines ??= createInterface({ input: this.socket })[Symbol.asyncIterator]();
    const line = await this.#lines.next().catch(() => undefined);
    return line?.value?.endsWith('}') ? JSON.parse(line.value) : undefined;
  }

  async take(count: number): Promise<any[]> {
    const lines = [];
    while (lines.length < count) {
      const line = await this.next();
      if (line === undefined) break;
      lines.push(line);
    }
    return lines;
  }

  rest(): Promise<any[]> {
    return this.take(Infinity);
  }

  ask(request: object): Promise<any> {
    this.send(request);
    return this.next();
  }
}
