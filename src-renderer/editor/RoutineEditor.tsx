import './editor.css';
import { type ReactNode, useState } from 'react';
import { isError, type ProtocolError } from '../../src-shared/errors.ts';
import { HOME, leaveEdit, navigate, type View } from '../app/navigation.ts';
import { NotFound } from '../app/NotFound.tsx';
import { KINDS } from '../bots/kinds.ts';
import { Disclosure } from '../design/Disclosure.tsx';
import { Select, TextField } from '../design/fields.tsx';
import { Page } from '../design/Page.tsx';
import { useDraft } from '../drafts/drafts.ts';
import { EditForm } from '../drafts/EditForm.tsx';
import { placeError } from '../drafts/errors.ts';
import { useItem, useSorted } from '../protocol/live.ts';
import { oldestFirst } from '../protocol/order.ts';
import { bots, routines } from '../protocol/records.ts';
import { offerStartAtLogin } from '../settings/start-at-login.ts';
import { useViewer } from '../time/viewer.ts';
import { calendarDay } from '../time/wall.ts';
import { MoreOptions } from './MoreOptions.tsx';
import { PhraseField } from './PhraseField.tsx';
import { PreviewPanel } from './PreviewPanel.tsx';
import { blankForm, formOf, type RoutineForm, withSchedule } from './routine-form.ts';
import { saveRoutine } from './save.ts';
import { type ScheduleForm, shownFields } from './schedule-form.ts';
import { ScheduleFields, WeekSpacing } from './ScheduleFields.tsx';
import { usePreview } from './usePreview.ts';
import { ZoneField } from './ZoneField.tsx';

const BOT_ORDER = oldestFirst('createdAt');
const FIELDS = ['name', 'botId', 'prompt', 'text', 'timeZone', 'timeoutSeconds', 'schedule'];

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
    if (original) return formOf(id ? original : { ...original, name: `${original.name} (copy)` }, tomorrow);
    const botId = ('botId' in view && view.botId) || allBots.find((bot) => !bot.archived)?.id;
    return blankForm(botId ?? '', viewer.timeZone, tomorrow);
  });
  const form = draft.value;
  const { preview, problem } = usePreview(form);
  const [refusal, setRefusal] = useState<ProtocolError>();
  if (id && !original) return <NotFound what="routine" />;

  const runtime = allBots.find((bot) => bot.id === form.botId)?.runtime.kind ?? 'shell';
  const botOptions = allBots
    .filter((bot) => !bot.archived || bot.id === form.botId)
    .map((bot) => ({ id: bot.id, label: bot.archived ? `${bot.name} (archived)` : bot.name }));

  // Typed cron is the schedule, and the form mirrors it where it can.
  const byCron = form.cron !== null;
  const cronOnly = byCron && !preview?.form;
  const shown = byCron && preview?.form ? withSchedule(form.schedule, preview.form).schedule : form.schedule;
  const fields = [...FIELDS, ...(byCron ? [] : shownFields(shown))];
  const errors = { ...placeError(problem, fields), ...placeError(refusal, fields) };

  function change(patch: Partial<RoutineForm>): void {
    setRefusal(undefined);
    draft.change(patch);
  }

  const scheduleProps = {
    form: shown,
    errors: byCron ? {} : errors,
    onChange: (patch: Partial<ScheduleForm>) =>
      change({ phrase: null, cron: null, schedule: { ...shown, ...patch } }),
  };

  async function save(): Promise<void> {
    const reply = await saveRoutine(id, draft.initial, form);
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
        onCancel={() => navigate(id ? { view: 'routine', routineId: id } : HOME)}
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
              words={preview?.words}
              error={errors.text}
              onChange={change}
              onFill={draft.change}
            />
            <ScheduleFields cronOnly={cronOnly} {...scheduleProps} />
            <ZoneField
              value={form.timeZone}
              error={errors.timeZone}
              onChange={(timeZone) => timeZone !== form.timeZone && change({ timeZone, phrase: null })}
            />
            <MoreOptions form={form} shell={runtime === 'shell'} errors={errors} onChange={change}>
              {shown.kind === 'weekly' && !cronOnly && <WeekSpacing {...scheduleProps} />}
            </MoreOptions>
            <Disclosure
              title="Advanced"
              summary="Cron"
              needsAttention={byCron && !!(errors.schedule || (preview && cronOnly && form.phrase === null))}
            >
              <TextField
                mono
                label="Cron expression"
                placeholder={preview && !byCron ? 'Cron cannot say this schedule' : '0 9 * * 1-5'}
                hint="Minute, hour, day of the month, month, day of the week."
                value={form.cron ?? preview?.cron ?? ''}
                error={byCron ? errors.schedule : undefined}
                onChange={(cron) => change({ cron, phrase: null })}
              />
            </Disclosure>
          </div>
          <PreviewPanel
            preview={preview}
            refused={!!problem}
            timeZone={form.timeZone}
            onInstead={(schedule) => change({ ...withSchedule(form.schedule, schedule), phrase: null })}
          />
        </div>
      </EditForm>
    </Page>
  );
}
