import { Refusal } from '../../src-shared/errors.ts';

/** Makes a refusal say where in the file its cause is. */
export function atPlace<Result>(where: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { code, field, message } = error;
    const inField = field && !message.includes(field) ? `, ${field}` : '';
    throw new Refusal(code, `${where}${inField}: ${message} Nothing was imported.`);
  }
}
