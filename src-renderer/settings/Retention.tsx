import { type ReactNode, useState } from 'react';
import { Confirm } from '../design/Confirm.tsx';
import { Select } from '../design/fields.tsx';
import { attempt } from '../protocol/attempt.ts';
import { counted } from '../time/format.ts';

const YEAR_DAYS = 365;
const CHOICES = [7, 30, 90, YEAR_DAYS, 3 * YEAR_DAYS, Infinity];

function inWords(days: number): string {
  if (days === Infinity) return 'Always';
  return days % YEAR_DAYS === 0 ? counted(days / YEAR_DAYS, 'year') : counted(days, 'day');
}

function keepFor(days: number): void {
  void attempt('settings.update', { historyDays: days === Infinity ? null : days });
}

export function Retention({ days }: { days: number | null }): ReactNode {
  const kept = days ?? Infinity;
  const [shorter, setShorter] = useState<number>();
  // The command can set any number of days.
  const choices = [...new Set([...CHOICES, kept])].sort((a, b) => a - b);
  return (
    <div className="settings-choice">
      <Select
        label="Keep history"
        hint="Older runs and messages are deleted. Each routine keeps its latest run."
        options={choices.map((choice) => ({ id: String(choice), label: inWords(choice) }))}
        value={String(kept)}
        onChange={(id) => (Number(id) < kept ? setShorter : keepFor)(Number(id))}
      />
      {shorter !== undefined && (
        <Confirm
          title={`Delete history older than ${inWords(shorter)}?`}
          text="Those runs and messages are deleted within the hour, and cannot be brought back."
          keep="Keep it"
          confirm="Delete older history"
          onKeep={() => setShorter(undefined)}
          onConfirm={() => {
            keepFor(shorter);
            setShorter(undefined);
          }}
        />
      )}
    </div>
  );
}
