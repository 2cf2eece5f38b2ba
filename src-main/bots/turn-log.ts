import type { ToolCall } from '../../src-shared/agent.ts';
import type { Blocked } from '../../src-shared/changes.ts';
import { LIMITS } from '../../src-shared/limits.ts';
import { shortened } from '../../src-shared/shortened.ts';
import { GrowingText } from '../store/output.ts';
import type { StoredMessage } from '../store/shapes.ts';
import type { Commit } from '../store/store.ts';
import { holderOf, type Shown, type Unsaved } from './conversation.ts';

const MOST_LINES = 20;

/** All that a turn shows, on its way to disk. */
export class TurnLog implements Unsaved {
  readonly text: GrowingText;
  shown: Shown = {};
  readonly #message: StoredMessage;
  readonly #toolCalls = new Map<string, ToolCall>();
  readonly #onChange: () => void;

  constructor(message: StoredMessage, isScript: boolean, onChange: () => void) {
    this.text = new GrowingText(isScript);
    this.#message = message;
    this.#onChange = onChange;
  }

  write(text: string): void {
    this.text.write(text);
    this.#onChange();
  }

  showTool({ id, title, input, output, ...call }: Omit<ToolCall, 'at'>): void {
    const short = (text: string): string => shortened(text, LIMITS.toolTextChars);
    const at = this.#toolCalls.get(id)?.at ?? this.text.chars;
    this.#toolCalls.set(id, {
      ...call,
      id: short(id),
      title: short(title),
      input: input && short(input),
      output: output && short(output),
      at,
    });
    const [oldest = ''] = this.#toolCalls.keys();
    if (this.#toolCalls.size > LIMITS.toolCallsPerTurn) this.#toolCalls.delete(oldest);
    this.set({ toolCalls: [...this.#toolCalls.values()] });
  }

  add(list: 'notes' | 'denied' | 'deniedRules', line: string): void {
    const lines = new Set(this.shown[list]).add(shortened(line, LIMITS.toolTextChars));
    this.set({ [list]: [...lines].slice(0, MOST_LINES) });
  }

  showBlocked(blocked: Blocked): void {
    const { blocked: all = [] } = this.shown;
    const isNew = !all.some(({ kind, target }) => kind === blocked.kind && target === blocked.target);
    if (isNew && all.length < MOST_LINES) this.set({ blocked: [...all, blocked] });
  }

  set(fields: Shown): void {
    this.shown = { ...this.shown, ...fields };
    this.#onChange();
  }

  /** Returns the function to call once the transaction has held. A silent turn writes nothing. */
  save({ sql, outputs }: Pick<Commit, 'sql' | 'outputs'>): () => void {
    const { shown, text } = this;
    const { id } = this.#message;
    if (text.chars === 0 && Object.keys(shown).length === 0) return () => {};
    outputs.put({ id, holder: holderOf(this.#message), ...shown });
    return text.save(sql, id);
  }
}
