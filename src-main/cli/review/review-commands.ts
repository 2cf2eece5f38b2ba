import { type Command, Option } from 'commander';
import type { Client } from '../../api/socket/client.ts';
import { type Answer, askAndPrint, examples, wantsJson } from '../command.ts';
import { IN_FOLDER } from '../routines/find-run.ts';
import { oneOf } from '../typed-values.ts';
import type * as Review from './review.ts';

const WITH_CHANGES = "a run's id, or a routine that has one run to review";

function answer(
  command: Command,
  work: (review: typeof Review, client: Client) => Promise<Answer>,
): Promise<void> {
  return askAndPrint(command, async (client) => work(await import('./review.ts'), client));
}

export function addReviewCommands(program: Command): void {
  program
    .command('changes')
    .description('list what runs changed in their own copies, and waits for review')
    .argument('[run]', "a routine for its own, or a run's id for its files; by default all")
    .option('--accepted', 'list the accepted instead')
    .addOption(new Option('--discarded', 'list the discarded instead').conflicts('accepted'))
    .addHelpText('after', examples('routines changes', 'routines changes lint --discarded'))
    .action((typed: string | undefined, options: Review.ChangesOptions, command: Command) =>
      answer(command, ({ listChanges }, client) => listChanges(client, typed, options)),
    );

  const ofRun = (name: string, help = WITH_CHANGES): Command =>
    program
      .command(name)
      .argument('<run>', help)
      .option(...IN_FOLDER);

  ofRun('diff')
    .description("print a run's changes as a patch")
    .addHelpText('after', examples('routines diff lint', 'routines diff lint > lint.patch'))
    .action((typed: string, options: Review.Where, command: Command) =>
      answer(command, ({ diff }, client) => diff(client, typed, options, wantsJson(command))),
    );

  ofRun('accept')
    .summary("take a run's changes into your folder, or keep them as a branch")
    .description(
      'Accepts all the changes of a run. A clash with your own work changes nothing, and exits with 5.',
    )
    .option('--as <form>', 'files, left uncommitted (default), or branch', oneOf('files', 'branch'))
    .option('--branch <name>', 'keep them as a branch of this name')
    .addHelpText('after', examples('routines accept lint', 'routines accept lint --branch lint-fixes'))
    .action((typed: string, options: Review.AcceptOptions, command: Command) =>
      answer(command, ({ accept }, client) => accept(client, typed, options)),
    );

  ofRun('discard')
    .description("throw a run's changes away, or undo that")
    .option('--undo', 'bring discarded changes back for review')
    .addHelpText('after', examples('routines discard lint', 'routines discard --undo lint'))
    .action((typed: string, options: Review.DiscardOptions, command: Command) =>
      answer(command, ({ discard }, client) => discard(client, typed, options)),
    );

  ofRun('reply', "a run's id, or a routine for its one run to review, else its latest")
    .description("answer an agent, which goes on in that run's context and copy")
    .usage('<run> [options] -- <text>')
    .argument('[text...]', 'the message')
    .option('-f, --file <path>', 'read the text from a file, or - for standard input')
    .option('-w, --wait', 'stream the answer; exit 0 if done, 1 if it or its check failed, 8 if cancelled')
    .addHelpText('after', examples('routines reply lint --wait -- Leave the generated files alone'))
    .action((typed: string, words: string[], options: Review.ReplyOptions, command: Command) =>
      answer(command, ({ reply }, client) => reply(client, typed, words, options, wantsJson(command))),
    );
}
