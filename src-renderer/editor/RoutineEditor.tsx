import './editor.css';
import { type ReactNode, useState } from 'react';
import { isError, type ProtocolError } from '../../src-shared/errors.ts';
import { isOff } from '../../src-shared/standing.ts';
import { goBack, leaveEdit, navigate, type View } from '../app/navigation.ts';
import { NotFound } from '../app/NotFound.tsx';
import { KINDS } from '../bots/kinds.ts';
import { SendResultsTo } from '../channels/SendResultsTo.tsx';
import { Disclosure } from '../design/Disclosure.tsx';
import { Select, Switch, TextField } from '../design/fields.tsx';
import { Page } from '../design/Page.tsx';
import { Soon } from '../design/Soon.tsx';
import { Callout } from '../design/states.tsx';
import { useDraft } from '../drafts/drafts.ts';
import { EditForm } from '../drafts/EditForm.tsx';
import { placeError } from '../drafts/errors.ts';
import { useItem, useSorted } from '../protocol/live.ts';
import { oldestFirst } from '../protocol/order.ts';
import { bots, routines } from '../protocol/records.ts';
import { useReply } from '../protocol/useReply.ts';
import { offerStartAtLogin } from '../settings/start-at-login.ts';
import { useViewer } from '../time/viewer.ts';
import { calendarDay } from '../time/wall.ts';
import { MoreOptions, OPTION_FIELDS } from './MoreOptions.tsx';
import type { OptionsForm } from './options-form.ts';
import { PhraseField } from './PhraseField.tsx';
import { PreviewPanel } from './PreviewPanel.tsx';
import { blankForm, fieldsOf, formOf, isDateField, type RoutineForm, withSchedule } from './routine-form.ts';
import { saveRoutine } from './save.ts';
import { type ScheduleForm, shownFields } from './schedule-form.ts';
import { ScheduleFields } from './ScheduleFields.tsx';
import { usePlace } from './usePlace.ts';
import { skippedNext, usePreview } from './usePreview.ts';
import { Where, WHERE_FIELDS } from './Where.tsx';
import { ZoneField } from './ZoneField.tsx';

const BOT_ORDER = oldestFirst('createdAt');
const FIELDS = [
  'name',
  'botId',
  'prompt',
  'text',
  'timeZone',
  'schedule',
  'deliver',
  ...WHERE_FIELDS,
  ...OPTION_FIELDS,
];

export function RoutineEditor({
  view,
}: {
  view: Extract<View, { view: 'new-routine' | 'edit-routine' }>;
}): ReactNode {
  const viewer = useViewer();
  const allBots = useSorted(bots, BOT_ORDER);
  const id = view.view === 'edit-routine' ? view.routineId : undefined;
  const original = useItem(routines, view.view === 'edit-routine' ? view.routineId : view.copyOf);
  const title = id ? `Edit “${original?.name}”` : 'New routine';

  const draft = useDraft(view, title, () => {
    const tomorrow = calendarDay(viewer.now, 1);
    if (original) {
      const name = id ? original.name : `${original.name} (copy)`;
      // Two routines that ping one address would hide each other's silence.
      const pingUrl = id ? original.pingUrl : null;
      return formOf({ ...original, name, pingUrl, enabled: !isOff(original.standing) }, tomorrow);
    }
    const botId = ('botId' in view && view.botId) || allBots.find((bot) => !bot.archived)?.id;
    return blankForm(botId ?? '', viewer.timeZone, tomorrow);
  });
  const form = draft.value;
  const { preview, problem } = usePreview(form, id ? original : undefined);
  const [refusal, setRefusal] = useState<ProtocolError>();
  const [inDoubt, setInDoubt] = useState(false);
  const computer = useReply('zones.offsets', form.timeZone === 'UTC' ? {} : null);
  const chosenBot = allBots.find((bot) => bot.id === form.botId);
  const place = usePlace(form.options, chosenBot);
  if (id && !original) return <NotFound what="routine" />;

  const runtime = chosenBot?.runtime.kind ?? 'shell';
  const botOptions = allBots
    .filter((bot) => !bot.archived || bot.id === form.botId)
    .map((bot) => ({ id: bot.id, label: bot.archived ? `${bot.name} (archived)` : bot.name }));

  // Typed cron is the schedule, and the form mirrors it where it can.
  const byCron = form.cron !== null;
  const cronOnly = byCron && !preview?.form;
  const shown = byCron && preview?.form ? withSchedule(form.schedule, preview.form).schedule : form.schedule;
  const fields = [...FIELDS, ...(byCron ? [] : shownFields(shown))];
  const refused = placeError(refusal, fields);
  // Every date is unfinished while it is typed, so only an attempt to save makes that a fault.
  const errors = { ...(!isDateField(problem?.field) && placeError(problem, fields)), ...refused };

  const awaitsChoice = inDoubt && !!form.phrase?.trim();
  const zoneProblem = form.timeZone === 'UTC' && computer && !isError(computer) && computer.problem;

  function change(patch: Partial<RoutineForm>): void {
    setRefusal(undefined);
    draft.change(patch);
  }

  const changeSchedule = (patch: Partial<ScheduleForm>): void =>
    change({ phrase: null, cron: null, schedule: { ...shown, ...patch } });
  const changeOptions = (patch: Partial<OptionsForm>): void =>
    change({ options: { ...form.options, ...patch } });
  const options = { form: form.options, bot: chosenBot, place, errors, onChange: changeOptions };

  async function save(): Promise<void> {
    setRefusal(undefined);
    const reply = await saveRoutine(id, draft.initial, form, runtime);
    if (isError(reply)) return setRefusal(reply.error);
    routines.adopt(reply.routine);
    leaveEdit({ view: 'routine', routineId: reply.routine.id });
    if (!id) void offerStartAtLogin();
  }

  return (
    <Page title={title}>
      <EditForm
        submit={id ? 'Save' : 'Create routine'}
        error={errors.form}
        onSave={save}
        onCancel={() => (id ? navigate({ view: 'routine', routineId: id }) : goBack())}
      >
        <div className="editor">
          <div className="stack">
            <div className="name-and-bot">
              <TextField
                label="Name"
                value={form.name}
                error={errors.name}
                onChange={(name) => change({ name })}
              />
              <Select
                label="Bot"
                options={botOptions}
                value={form.botId}
                error={errors.botId}
                onChange={(botId) => change({ botId })}
              />
            </div>
            <TextField
              multiline
              mono={KINDS[runtime].mono}
              {...KINDS[runtime].prompt}
              value={form.prompt}
              error={errors.prompt}
              onChange={(prompt) => change({ prompt })}
            />
            <PhraseField
              form={form}
              words={problem ? undefined : preview?.words}
              error={errors.text}
              onChange={change}
              onFill={draft.change}
              onDoubt={setInDoubt}
            />
            <ScheduleFields
              cronOnly={cronOnly}
              form={shown}
              errors={byCron ? {} : errors}
              onChange={changeSchedule}
            />
            <Soon>
              <ZoneField
                value={form.timeZone}
                error={errors.timeZone}
                onChange={(timeZone) => timeZone !== form.timeZone && change({ timeZone, phrase: null })}
              />
              <SendResultsTo
                value={form.options.deliver}
                error={errors.deliver}
                onChange={(deliver) => changeOptions({ deliver })}
              />
              {runtime !== 'reminder' && <Where {...options} />}
              <MoreOptions {...options} refused={Object.keys(refused)[0]} />
              <Disclosure
                title="Advanced"
                summary={cronOnly ? `Cron: ${form.cron}` : 'Cron'}
                needsAttention={
                  byCron && !!(refused.schedule || (preview && cronOnly && form.phrase === null))
                }
              >
                <TextField
                  mono
                  label="Cron expression"
                  placeholder={!problem && !byCron ? 'Cron cannot say this schedule' : '0 9 * * 1-5'}
                  hint="Minute, hour, day of the month, month, day of the week."
                  value={form.cron ?? (problem ? null : preview?.cron) ?? ''}
                  error={byCron ? errors.schedule : undefined}
                  onChange={(cron) => change({ cron, phrase: null })}
                />
              </Disclosure>
            </Soon>
          </div>
          <section className="preview" aria-label="Preview">
            {!draft.initial.options.enabled && (
              <Switch
                hint={form.options.enabled ? undefined : 'It is off, so these times do not run.'}
                isSelected={form.options.enabled}
                onChange={(enabled) => changeOptions({ enabled })}
              >
                Turn it on
              </Switch>
            )}
            {zoneProblem && (
              <Callout tone="warn">{zoneProblem} UTC stands in for it, so check the time zone.</Callout>
            )}
            {(problem || awaitsChoice) && (
              <p className="soft">The coming times appear here once the schedule is complete.</p>
            )}
            {!problem && !awaitsChoice && preview && (
              <PreviewPanel
                preview={preview}
                fields={fieldsOf(form)}
                skippedNext={skippedNext(id ? original : undefined, fieldsOf(form))}
                onInstead={(schedule) => change({ ...withSchedule(form.schedule, schedule), phrase: null })}
              />
            )}
          </section>
        </div>
      </EditForm>
    </Page>
  );
}
