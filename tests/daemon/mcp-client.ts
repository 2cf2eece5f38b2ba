import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { COMMAND, type Sandbox } from './sandbox.ts';

/** The official client on `routines mcp`, closed when the test ends. */
export async function mcpClient(sandbox: Sandbox, botToken?: string) {
  const client = new Client({ name: 'test', version: '1.0.0' });
  const env = { ...sandbox.env, ...(botToken && { ROUTINES_BOT_TOKEN: botToken }) } as Record<string, string>;
  const args = [COMMAND, 'mcp', ...(botToken ? ['--bot'] : [])];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  onTestFinished(() => client.close());

  const call = async (name: string, input: Record<string, unknown>, refused: boolean): Promise<string> => {
    const { content, isError = false } = await client.callTool({ name, arguments: input });
    const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('');
    if (isError !== refused) throw new Error(`${name} was ${isError ? '' : 'not '}refused: ${text}`);
    return text;
  };
  return {
    tools: async () => (await client.listTools()).tools,
    reply: (name: string, input = {}) => call(name, input, false),
    refusal: (name: string, input = {}) => call(name, input, true),
  };
}
