import type { Grant } from '../../../src-shared/agent.ts';
import type { AgentConfig } from '../../../src-shared/bot.ts';
import { workingFolder } from '../../host/processes/working-folder.ts';
import type { ToolUse } from '../../runtimes/agent-turn.ts';
import type { Workplace } from '../../runtimes/runtime.ts';
import type { StoredMessage } from '../../store/shapes.ts';
import type { Commit } from '../../store/store.ts';

type Setting = Pick<Grant, 'program' | 'folder'>;

/** All that a grant is matched on. */
export type GrantedUse = Pick<Grant, 'botId' | 'routineId' | 'tool' | 'input'> & Setting;

export function settingOf({ command, args = [], cwd }: AgentConfig): Required<Setting> {
  return { program: [command, ...args], folder: workingFolder(cwd) };
}

/** Each run's copy has another path, so a mark stands for that. What looks like the mark is told apart from it. */
function inAnyCopy(text: string, { copy }: Workplace): string {
  const escaped = text.replaceAll('‹copy›', '‹‹copy››');
  if (!copy) return escaped;
  return escaped.replaceAll(JSON.stringify(copy.top).slice(1, -1), '‹copy›').replaceAll(copy.top, '‹copy›');
}

/** It goes by the folder that the owner named, also in a copy of that. */
export function grantedUseOf(
  { botId, routineId = '' }: StoredMessage,
  workplace: Workplace,
  { tool, input }: ToolUse,
): GrantedUse {
  return {
    botId,
    routineId,
    tool: inAnyCopy(tool, workplace),
    input: inAnyCopy(input, workplace),
    ...settingOf({ ...workplace.config, cwd: workplace.folder }),
  };
}

export function isSameSetting(a: Setting, b: Setting): boolean {
  return a.folder === b.folder && JSON.stringify(a.program) === JSON.stringify(b.program);
}

/** One stored with no program and folder has the bot's, since a change to either revokes it. */
export function covers(grant: Grant, use: GrantedUse, botsSetting: Setting): boolean {
  return (
    grant.botId === use.botId &&
    grant.routineId === use.routineId &&
    grant.tool === use.tool &&
    grant.input === use.input &&
    isSameSetting({ ...botsSetting, ...grant }, use)
  );
}

/** Any twin goes with it, or what was revoked would stay allowed. */
export function revokeGrant({ grants }: Pick<Commit, 'grants'>, id: string): void {
  const grant = grants.get(id);
  for (const each of grants.all()) if (grant && covers(each, grant, grant)) grants.delete(each.id);
}
