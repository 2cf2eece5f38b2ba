import type { Command } from 'commander';
import { Refusal } from '../../src-shared/errors.ts';
import { BOT_TOKEN_VARIABLE } from '../runtimes/agent/mcp-launch.ts';
import { dataFolder } from '../host/data-folder.ts';
import { examples } from './help.ts';
import { remark } from './terminal/print.ts';

export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .summary('let an MCP client schedule work')
    .description('Serves the Model Context Protocol on standard input and output, with all your rights.')
    .option('--bot', `serve one bot, within its limits, by the token in ${BOT_TOKEN_VARIABLE}`)
    .addHelpText('after', examples('claude mcp add routines -- routines mcp'))
    .action(async (options: { bot?: boolean }) => {
      const botToken = options.bot ? requireToken() : undefined;
      const { serveMcp } = await import('../api/mcp/server.ts');
      serveMcp({ home: dataFolder(), botToken }, (error) => remark(`routines: ${error.message}`));
    });
}

function requireToken(): string {
  const token = process.env[BOT_TOKEN_VARIABLE]?.trim();
  if (token) return token;
  throw new Refusal(
    'forbidden',
    `--bot needs ${BOT_TOKEN_VARIABLE}, which Routines sets for its own agents. For another MCP client, leave --bot out.`,
  );
}
