/** An agent with no model, for requests that must arrive as a recipe words them. Each turn runs a script of the test's. */
import { execFileSync } from 'node:child_process';
import { createInterface } from 'node:readline';

/** The script finds the request in `$1`, works in the agent's folder, and prints the reply. */
export function editingAgent(script: string) {
  return { kind: 'agent' as const, command: process.execPath, args: [import.meta.filename, script] };
}

const send = (message: object) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

const METHODS: Record<string, ((params: any) => object) | undefined> = {
  initialize: () => ({ protocolVersion: 1, agentInfo: { name: 'editing', version: '1' } }),
  'session/new': ({ cwd }) => ({ sessionId: cwd }),
  'session/prompt'({ sessionId, prompt: [request] }) {
    const text = execFileSync('/bin/sh', ['-ec', process.argv[2]!, 'turn', request.text], {
      cwd: sessionId,
      encoding: 'utf8',
    });
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } };
    send({ method: 'session/update', params: { sessionId, update } });
    return { stopReason: 'end_turn' };
  },
};

if (import.meta.main) {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    if (id !== undefined) send({ id, result: METHODS[method]?.(params) ?? {} });
  }
}
