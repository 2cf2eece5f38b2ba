import type { ReactNode } from 'react';
import { Select } from '../design/fields.tsx';
import { attempt } from '../protocol/attempt.ts';

const COUNTS = [1, 2, 3, 4, 6, 8, 12, 16];

export function AgentsAtOnce({ count }: { count: number }): ReactNode {
  // The command can set any number.
  const choices = [...new Set([...COUNTS, count])].sort((a, b) => a - b).map(String);
  return (
    <div className="settings-choice">
      <Select
        label="Most agents at once"
        hint="Over all bots. The others wait their turn, and your own messages go first."
        options={choices.map((choice) => ({ id: choice, label: choice }))}
        value={String(count)}
        onChange={(id) => attempt('settings.update', { maxAgentsAtOnce: Number(id) })}
      />
    </div>
  );
}
