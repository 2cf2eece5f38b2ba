import { Bot, Import, PenLine, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from '../app/navigation.ts';
import { KINDS } from '../bots/kinds.ts';
import { Button } from '../design/Button.tsx';
import { Page } from '../design/Page.tsx';
import { LinkRow, Section } from '../design/Section.tsx';
import { attempt } from '../protocol/attempt.ts';
import { bots, routines } from '../protocol/records.ts';
import { runNow } from '../routines/actions.ts';
import { offerStartAtLogin } from '../settings/start-at-login.ts';
import { onLocalClock } from '../time/format.ts';
import { type Template, TEMPLATES } from './templates.ts';

async function botFor(kind: Template['kind']): Promise<string | undefined> {
  const found = [...bots.getState().items.values()].find((bot) => !bot.archived && bot.runtime.kind === kind);
  return (found ?? (await attempt('bots.create', { name: KINDS[kind].name, runtime: { kind } }))?.bot)?.id;
}

async function addAndRun({ name, kind, prompt, schedule }: Template): Promise<void> {
  const botId = await botFor(kind);
  const reply = botId && (await attempt('routines.create', { botId, name, prompt, schedule }));
  if (!reply) return;
  routines.adopt(reply.routine);
  navigate({ view: 'routine', routineId: reply.routine.id });
  await Promise.all([runNow(reply.routine), offerStartAtLogin()]);
}

export function Welcome(): ReactNode {
  const [adding, setAdding] = useState(false);
  function add(template: Template): void {
    setAdding(true);
    void addAndRun(template).finally(() => setAdding(false));
  }
  return (
    <Page
      title="Welcome to Routines"
      subtitle="Scripts, reminders and AI agents that work on their own at set times"
    >
      <div className="scroll">
        <div className="welcome home-column">
          <Section title="Try one now">
            <div className="templates">
              {TEMPLATES.map((template) => (
                <article key={template.name} className="template" aria-label={template.name}>
                  <template.icon />
                  <div>
                    <h3>{template.name}</h3>
                    <p className="hint">{template.does}</p>
                  </div>
                  <div className="template-footer inline">
                    <span className="hint grow">{onLocalClock(template.when)}</span>
                    <Button icon={Play} isPending={adding} onPress={() => add(template)}>
                      Add and run
                    </Button>
                  </div>
                </article>
              ))}
            </div>
          </Section>
          <Section title="Or start with your own">
            <LinkRow
              lead={<PenLine className="soft" />}
              title="Write a routine"
              text="Say what to do and when, in words such as “weekdays at 9”."
              onOpen={() => navigate({ view: 'new-routine' })}
            />
            <LinkRow
              lead={<Bot className="soft" />}
              title="Connect an AI agent"
              text="Have an agent that you already use work while you are away."
              onOpen={() => navigate({ view: 'edit-bot' })}
            />
            <LinkRow
              lead={<Import className="soft" />}
              title="Bring what you have"
              text="Import a crontab, or routines from another computer, in Settings."
              onOpen={() => navigate({ view: 'settings', page: 'transfer' })}
            />
          </Section>
        </div>
      </div>
    </Page>
  );
}
