/**
 * The first program in a sandbox on Linux, whose network has only a loopback of its own. It passes connections on to the
 * sockets that lead out, and then starts the command, which may open no such socket itself.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer as createHttpServer, request } from 'node:http';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { constants } from 'node:os';
import type { Duplex } from 'node:stream';

export interface Orders {
  proxy: { port: number; path: string };
  relay: { port: number; path: string };
  /** Allowed ports of the computer's own loopback, for clients that use no proxy. */
  forwarded: number[];
  command: string[];
}

const { proxy, relay, forwarded, command } = JSON.parse(process.argv[2] ?? '') as Orders;

function join(one: Duplex, other: Duplex): void {
  one.on('error', () => other.destroy()).pipe(other);
  other.on('error', () => one.destroy()).pipe(one);
}

/** A server that was started in the sandbox, as tests do, is nothing that the proxy could reach. */
async function ownServerAt(url: URL | null): Promise<Socket | undefined> {
  if (!url || !/^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/.test(url.hostname)) return undefined;
  const port = Number(url.port || 80);
  if (forwarded.includes(port)) return undefined;
  const socket = connect({ host: url.hostname.replaceAll(/[[\]]/g, ''), port });
  return once(socket, 'connect').then(
    () => socket,
    () => undefined,
  );
}

function tunnel(client: Duplex, target: string, greeting: boolean): void {
  request({ method: 'CONNECT', path: target, createConnection: () => connect(proxy.path) })
    .on('error', () => client.destroy())
    .on('connect', ({ statusCode, statusMessage }, way, head) => {
      if (greeting) client.write(`HTTP/1.1 ${statusCode} ${statusMessage}\r\n\r\n`);
      if (statusCode === 200) {
        client.write(head);
        return join(client, way);
      }
      client.end();
      way.destroy();
    })
    .end();
}

const front = createHttpServer({ requestTimeout: 0 }, async (asked, answer) => {
  const url = URL.parse(asked.url ?? '');
  const own = await ownServerAt(url);
  const onward = request({
    method: asked.method,
    path: own && url ? url.pathname + url.search : asked.url,
    headers: asked.headers,
    createConnection: () => own ?? connect(proxy.path),
  });
  onward.on('error', () => answer.destroy());
  onward.on('response', (response) => {
    answer.writeHead(response.statusCode ?? 502, response.rawHeaders).flushHeaders();
    response.on('error', () => answer.destroy()).pipe(answer);
  });
  answer.on('close', () => onward.destroy());
  asked.pipe(onward);
}).on('connect', async ({ url = '' }, client, head) => {
  client.on('error', () => client.destroy()).unshift(head);
  const own = await ownServerAt(URL.parse(`http://${url}`));
  if (!own) return tunnel(client, url, true);
  client.write('HTTP/1.1 200 OK\r\n\r\n');
  join(client, own);
});

function serve(server: Server, port: number): Promise<unknown> {
  return once(server.listen(port, '127.0.0.1'), 'listening');
}

function forward(port: number): Promise<unknown> {
  const server = createServer((client) =>
    tunnel(
      client.on('error', () => {}),
      `localhost:${port}`,
      false,
    ),
  );
  // A port below 1024 cannot be had, and is still reached through the proxy.
  return serve(server, port).catch(() => {});
}

function start(): void {
  const { ELECTRON_RUN_AS_NODE: _ours, ROUTINES_NODE_OPTIONS: NODE_OPTIONS, ...env } = process.env;
  const [program = '', ...args] = command;
  spawn(program, args, { stdio: 'inherit', env: { ...env, NODE_OPTIONS } }).on('exit', (code, signal) =>
    process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)),
  );
}

// One bad request must not take the command down.
process.on('unhandledRejection', () => {});
void Promise.all([
  serve(front, proxy.port),
  serve(
    createServer((client) => join(client, connect(relay.path))),
    relay.port,
  ),
  ...forwarded.map(forward),
]).then(start);
