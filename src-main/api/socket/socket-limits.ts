const MIB = 1024 * 1024;

/** What keeps the socket's memory bounded, whatever its clients do. */
export const SOCKET_LIMITS = {
  connections: 256,
  requestsPerSecond: 200,
  /** A namespace may save up this many seconds of its rate. */
  burstSeconds: 10,
  /** Of one connection's changes, this many may await their commit before reading pauses. */
  pendingChanges: 2048,
  pendingChangeBytes: 4 * MIB,
  /** A client with this much unread is sent no more replies until it reads, and is dropped if it does not. */
  backlogBytes: 8 * MIB,
  stallMs: 5000,
  /** For all clients together. A reply may be longer, since it is made as its client reads it. */
  totalBacklogBytes: 128 * MIB,
  tokenWaitMs: 5000,
  /** How long a client that awaits a reply bears silence. */
  replyWaitMs: 30_000,
  /** The same for a method that starts other programs, or searches every text for secrets. */
  slowReplyWaitMs: 300_000,
  closeWaitMs: 3000,
} as const;
