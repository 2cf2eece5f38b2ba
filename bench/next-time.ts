import { CronExpressionParser } from 'cron-parser';
import { Cron } from 'croner';
import { DAY } from '../src-main/host/durations.ts';
import { compileSchedule } from '../src-main/schedule/timetable.ts';
import { openZones } from '../src-main/schedule/zones.ts';
import { quantile, report, rounded, type Row } from './measure.ts';
import { NEW_YORK } from './rig.ts';

const EXPRESSIONS = ['*/5 * * * *', '0 9 * * 1-5', '30 2 * * *', '0 0 1 * *', '0 0 29 2 *'];
const ROUNDS = 9;
const PER_ROUND = 1000;
const FASTER = 20;

type Next = (after: number) => number | undefined;

/** Scattered over four years, each far from the one before, and none asked twice. */
function instants(round: number): number[] {
  return Array.from({ length: PER_ROUND }, (_, index) => {
    const share = ((round * PER_ROUND + index) * (Math.sqrt(5) - 1) * 0.5) % 1;
    return Date.UTC(2026, 0) + Math.floor(share * 1461 * DAY);
  });
}

/** Each parses the expression once, outside the timing. */
function contenders(expression: string): Record<string, Next> {
  const timetable = compileSchedule({ kind: 'cron', expression }, openZones().get(NEW_YORK), 0);
  const croner = new Cron(expression, { timezone: NEW_YORK });
  const parser = CronExpressionParser.parse(expression, { tz: NEW_YORK });
  return {
    ours: (after) => timetable.next(after),
    croner: (after) => croner.nextRun(new Date(after))?.getTime(),
    'cron-parser': (after) => {
      parser.reset(new Date(after));
      return parser.next().getTime();
    },
  };
}

function row(expression: string): Row {
  const runners = Object.entries(contenders(expression)).map(([name, next]) => ({
    name,
    next,
    µs: [] as number[],
  }));
  let agreed = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const asked = instants(round);
    const [ours = [], ...others] = runners.map(({ next, µs }) => {
      const start = performance.now();
      const answers = asked.map((after) => next(after));
      µs.push(((performance.now() - start) * 1000) / PER_ROUND);
      return answers;
    });
    agreed += ours.filter((answer, index) => others.some((other) => other[index] === answer)).length;
  }
  // They differ only in what they do at a clock change.
  if (agreed < 0.99 * ROUNDS * PER_ROUND)
    throw new Error(`The libraries give other times for ${expression}.`);

  const [ours = NaN, ...others] = runners.map(({ µs }) => quantile(µs, 0.5));
  const ratio = Math.min(...others) / ours;
  return {
    name: `Next time for ${expression}`,
    figure: `${rounded(ours)} µs, ${rounded(ratio)} times faster`,
    baseline: others.map((µs, index) => `${runners[index + 1]?.name} ${rounded(µs)} µs`).join(', '),
    target: `${FASTER} times faster than the better`,
    met: ratio >= FASTER,
  };
}

if (import.meta.main) report(EXPRESSIONS.map(row));
