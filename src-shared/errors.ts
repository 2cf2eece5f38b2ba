export const ERROR_CODES = [
  'invalid_params',
  'unknown_method',
  'not_found',
  'conflict',
  'forbidden',
  'rate_limited',
  'too_large',
  'unreachable',
  'storage',
  'internal',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

/** One thing that a phrase could mean. */
export interface Reading {
  /** Parses to this meaning and no other. */
  phrase: string;
  words: string;
}

export interface ProtocolError {
  code: ErrorCode;
  /** Says what to change. */
  message: string;
  /** The parameter at fault, as a dotted path such as `schedule.times.0`. */
  field?: string;
  /** What to choose from, when a phrase is refused because it could mean several things. */
  readings?: Reading[];
}

/** Errors cross IPC and the socket as values, since a thrown one loses all but its message. */
export type Reply<Result> = Result | { error: ProtocolError };

export function isError<Result extends object>(reply: Reply<Result>): reply is { error: ProtocolError } {
  return 'error' in reply;
}

/** A request that is turned down on purpose. Anything else that is thrown is a bug, and is reported as `internal`. */
export class Refusal extends Error {
  readonly code: ErrorCode;
  readonly field: string | undefined;
  readonly readings: Reading[] | undefined;

  constructor(code: ErrorCode, message: string, field?: string, readings?: Reading[]) {
    super(message);
    this.code = code;
    this.field = field;
    this.readings = readings;
  }

  toJSON(): ProtocolError {
    const { code, message, field, readings } = this;
    return { code, message, ...(field ? { field } : {}), ...(readings ? { readings } : {}) };
  }
}

/** Turns an error value back into a throw. */
export function unwrap<Result extends object>(reply: Reply<Result>): Result {
  if (!isError(reply)) return reply;
  const { code, message, field, readings } = reply.error;
  throw new Refusal(code, message, field, readings);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
