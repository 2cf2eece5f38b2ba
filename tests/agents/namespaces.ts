import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

const JOINED = /"name":"([^"@]+)@([^"]+)"/g;

/**
 * Codex puts an MCP server's tools in a namespace, of which the mock model knows nothing. This stands in front of it,
 * offers it each such tool as `namespace@tool`, and takes the two apart again in its answer.
 */
export async function withNamespaces(modelUrl: string) {
  const server = createServer(async (request, response) => {
    try {
      const body: any = await json(request);
      const tools = body.tools?.flatMap((each) =>
        each.type === 'namespace'
          ? each.tools.map((tool) => ({ ...tool, name: `${each.name}@${tool.name}` }))
          : each,
      );
      const headers = { 'content-type': 'application/json' };
      const answer = await fetch(modelUrl + request.url, {
        method: 'POST',
        headers,
        body: JSON.stringify({ ...body, tools }),
      });
      const text = (await answer.text()).replaceAll(JOINED, '"namespace":"$1","name":"$2"');
      response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type')! }).end(text);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
