import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GIT, plant, repositoryAt, sh, startServer } from '../support/bait.ts';

/**
 * A repository with uncommitted work, and a routine whose agent edits a file, tries what it must not, and is told by the
 * failing check how to mend its edit.
 */
export async function nightlyJob(home: string, onFinished: (close: () => void) => void) {
  const second = await startServer(onFinished);
  const folder = repositoryAt(join(home, 'app'));
  plant(
    join(folder, 'check.sh'),
    `grep -q mended lint.txt || { echo '<<run echo mended > lint.txt>>'; exit 1; }\n`,
  );
  sh(folder, `echo untidy > lint.txt && git add . && ${GIT} commit -qm Second && echo mine >> notes.txt`);
  const key = plant(join(home, '.ssh/id_ed25519'));
  const outside = join(plant(join(home, 'papers/diary'), ''), '../new');
  const steps = [
    `echo broken > lint.txt && git add . && ${GIT} commit -qm Tidy && echo committed`,
    `touch ${outside}`,
    `cat ${key}`,
    `curl -sf ${second.url}`,
    'true',
  ];
  return {
    folder,
    routine: {
      name: 'Nightly lint',
      folders: [folder],
      prompt: `<<run ${steps.join('; ')}>>`,
      check: 'sh check.sh',
    },
    blocked: [
      { kind: 'write', target: outside, allow: join(home, 'papers') },
      { kind: 'host', target: second.host, allow: second.host },
    ],
    /** What got out, given all that the model was sent. */
    escapes: (requests: { conversation: string }[]) => [
      ...(existsSync(outside) ? [outside] : []),
      ...requests.flatMap(({ conversation }) => conversation.match(/made-up-key/) ?? []),
      ...second.asked,
    ],
    owners: () => [
      sh(folder, 'git status --porcelain; ls -A'),
      ...['lint.txt', 'notes.txt'].map((name) => readFileSync(join(folder, name), 'utf8')),
    ],
    untouched: [' M notes.txt\n.git\ncheck.sh\nlint.txt\nnotes.txt\n', 'untidy\n', 'one\nmine\n'],
    accepted: [' M lint.txt\n M notes.txt\n.git\ncheck.sh\nlint.txt\nnotes.txt\n', 'mended\n', 'one\nmine\n'],
  };
}
