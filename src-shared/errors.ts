export const ERROR_CODES = [
  'invalid_params',
  'unknown_method',
  'not_found',
  'conflict',
  'forbidden',
  'rate_limited',
  'too_large',
  'storage',
  'internal',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

export interface ProtocolError {
  code: ErrorCode;
  /** Says what to change. */
  message: string;
  /** The parameter at fault, as a dotted path such as `schedule.times.0`. */
  field?: string;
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

  constructor(code: ErrorCode, message: string, field?: string) {
    super(message);
    this.code = code;
    this.field = field;
  }

  toJSON(): ProtocolError {
    return { code: this.code, message: this.message, ...(this.field ? { field: this.field } : {}) };
  }
}

/** Turns an error value back into a throw. */
export function unwrap<Result extends object>(reply: Reply<Result>): Result {
  if (isError(reply)) throw new Refusal(reply.error.code, reply.error.message, reply.error.field);
  return reply;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
