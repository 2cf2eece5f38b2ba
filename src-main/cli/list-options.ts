import { type Command, Option } from 'commander';
import { Refusal } from '../../src-shared/errors.ts';
import { repeated } from './typed-values.ts';

/** What `--x`, given any number of times, and `--no-x` come to. The latter alone is false. */
export type Additions = { typed: string[]; toNone: boolean } | false;

/** `--x` adds to a list, `--drop-x` takes one out, and `--no-x` empties it. */
export function addListOptions(command: Command, flags: string, help: string, dropped: string): Command {
  const option = new Option(flags, `${help}; may be repeated`).argParser(
    (typed, earlier: Additions | undefined): Additions => ({
      typed: repeated(typed, earlier ? earlier.typed : []),
      toNone: earlier ? earlier.toNone : earlier === false,
    }),
  );
  command.addOption(option).addOption(new Option(`--no-${option.name()}`).hideHelp());
  if (command.name() === 'add') return command;
  return command.option(`--drop-${option.name()} <${dropped}>`, 'take one of those away', repeated);
}

/** What stays of the list, and what is to be added. */
export function listAfter<Item>(additions: Additions | undefined, current: Item[]): [Item[], string[]] {
  if (additions === false) return [[], []];
  return [additions?.toNone ? [] : current, additions?.typed ?? []];
}

interface ListItems {
  /** Turns what was typed into an item. */
  read?(typed: string): string;
  isSame(a: string, b: string): boolean;
}

/** `current` with what was typed laid over it. Undefined when nothing was. */
export function editedList(
  current: string[] | undefined,
  additions: Additions | undefined,
  dropped: string[] | undefined,
  { read = String, isSame }: ListItems,
): string[] | undefined {
  if (additions === undefined && dropped === undefined) return undefined;
  const listed = current ?? [];
  const unknown = dropped?.find((typed) => !listed.some((item) => isSame(item, typed)));
  if (unknown !== undefined)
    throw new Refusal(
      'invalid_params',
      `It does not list ${unknown}. It lists: ${listed.join(', ') || 'none'}.`,
    );
  const [kept, added] = listAfter(additions, listed);
  return [...kept.filter((item) => !dropped?.some((typed) => isSame(item, typed))), ...added.map(read)];
}
