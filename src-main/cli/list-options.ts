import { type Command, Option } from 'commander';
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
