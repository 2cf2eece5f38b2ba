/** A web server, a proxy and a certificate, made for one test. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { TestContext } from 'vitest';
import which from 'which';

export async function listening(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

export type Certificate = ReturnType<typeof makeCertificate>;

/** Signed by itself, for 127.0.0.1 and `service.test`. */
export function makeCertificate(skip: TestContext['skip']) {
  skip(!which.sync('openssl', { nothrow: true }), 'openssl is not on the PATH');
  const folder = mkdtempSync(join(tmpdir(), 'routines-tls-'));
  const [file, keyFile] = [join(folder, 'certificate.pem'), join(folder, 'key.pem')];
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=service.test';
  const names = 'subjectAltName=IP:127.0.0.1,DNS:service.test';
  execFileSync('openssl', [...request.split(' '), '-addext', names, '-out', file, '-keyout', keyFile], {
    stdio: 'ignore',
  });
  return { folder, file, keyFile, [Symbol.dispose]: () => rmSync(folder, { recursive: true }) };
}

async function serve(listener: http.RequestListener, certificate?: Certificate) {
  const server = certificate
    ? https.createServer(
        { cert: readFileSync(certificate.file), key: readFileSync(certificate.keyFile) },
        listener,
      )
    : http.createServer(listener);
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  const port = await listening(server);
  return {
    server,
    port,
    /** Those that are open. */
    sockets,
    origin: `${certificate ? 'https' : 'http'}://127.0.0.1:${port}`,
    async [Symbol.asyncDispose]() {
      for (const socket of sockets) socket.destroy();
      await server[Symbol.asyncDispose]();
    },
  };
}

export async function startWebServer(
  answer: (response: http.ServerResponse, url: string) => unknown = (response) => response.end('OK'),
  certificate?: Certificate,
) {
  const requests: { url: string; headers: http.IncomingHttpHeaders; body: string }[] = [];
  const served = await serve(async (request, response) => {
    requests.push({ url: request.url!, headers: request.headers, body: await text(request) });
    answer(response, request.url!);
  }, certificate);
  return { ...served, requests };
}

/** Whatever host it is asked for, it goes to that port on 127.0.0.1. */
export async function startProxy({ login, certificate }: { login?: string; certificate?: Certificate } = {}) {
  const asked: string[] = [];
  const admits = ({ headers }: http.IncomingMessage) =>
    !login || headers['proxy-authorization'] === `Basic ${btoa(login)}`;
  const served = await serve((request, response) => {
    if (!admits(request)) return response.writeHead(407).end();
    const { host, port, pathname, search } = new URL(request.url!);
    asked.push(host);
    const { method, headers } = request;
    const onward = { host: '127.0.0.1', port, path: pathname + search, method, headers, agent: false };
    return request.pipe(http.request(onward, (reply) => reply.pipe(response.writeHead(reply.statusCode!))));
  }, certificate);
  served.server.on('connect', (request: http.IncomingMessage, socket: Socket) => {
    socket.on('error', () => {});
    if (!admits(request)) return void socket.end('HTTP/1.1 407 Who are you\r\n\r\n');
    asked.push(request.url!);
    const onward = connect(Number(request.url!.split(':').at(-1)), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    onward.on('error', () => socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n'));
    socket.on('close', () => onward.destroy());
  });
  return { ...served, asked };
}
