/**
 * The native module runs in a process of its own. It connects to the keychain synchronously, and waits for a prompt
 * without end on a thread that cannot be stopped, so only a process that can be killed bounds it.
 */
import { type ChildProcess, spawn } from 'node:child_process';
import { extname, join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../../src-shared/errors.ts';
import type { Keychain } from '../ports.ts';
import type { Request } from './keychain-helper.ts';
import { LOCKED, SILENT, type State } from './state.ts';

/** The build puts it beside this file's chunk. */
const PROGRAM = join(import.meta.dirname, `keychain-helper${extname(import.meta.filename)}`);
/** Long enough to allow a prompt that macOS shows for a program's first use of an item. */
export const ANSWER_MS = 20_000;
/** A start reads many values, one after the other. */
const IDLE_MS = 2000;

const replySchema = z.object({
  value: z.string().optional(),
  fault: z.object({ code: z.string(), message: z.string() }).optional(),
});
type Reply = z.output<typeof replySchema>;

export type Entries = Omit<Keychain, 'state'>;

function inWords({ code, message }: NonNullable<Reply['fault']>): string {
  if (code === 'NoStorageAccess' && process.platform !== 'win32') return LOCKED;
  if (code === 'Silent') return SILENT;
  if (code === 'NoModule')
    return 'The keychain cannot be used, since the package @napi-rs/keyring is missing or is not for this system. Install Routines again, with its optional packages.';
  if (code === 'Ambiguous')
    return 'The keychain has two items for one value. Delete one of them there, under “Routines”.';
  return `The keychain failed (${message}). Check that it is running and unlocked, and try again.`;
}

export class Helper implements Entries {
  readonly #env: () => NodeJS.ProcessEnv;
  readonly #closing: AbortSignal;
  /** In the order of the requests, which is that of the replies. */
  readonly #waiting: ((reply: Reply) => void)[] = [];
  #child: ChildProcess | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(env: () => NodeJS.ProcessEnv, closing: AbortSignal) {
    this.#env = env;
    this.#closing = closing;
    closing.addEventListener('abort', () => this.#end('Ended', 'Routines is stopping'));
  }

  /** What is wrong with the native module, if anything. */
  async check(): Promise<State | undefined> {
    const { fault } = await this.#send({ do: 'check' });
    return (
      fault && { is: ['Silent', 'Ended'].includes(fault.code) ? 'locked' : 'none', detail: inWords(fault) }
    );
  }

  read(key: string): Promise<string | undefined> {
    return this.#ask({ do: 'read', key });
  }

  async write(key: string, value: string): Promise<void> {
    await this.#ask({ do: 'write', key, value });
  }

  async delete(key: string): Promise<void> {
    await this.#ask({ do: 'delete', key });
  }

  async #ask(request: Request): Promise<string | undefined> {
    const { value, fault } = await this.#send(request);
    if (fault) throw new Error(inWords(fault));
    return value;
  }

  #send(request: Request): Promise<Reply> {
    return new Promise((resolve) => {
      if (this.#waiting.push(resolve) === 1) this.#wait();
      try {
        this.#closing.throwIfAborted();
        (this.#child ??= this.#start()).send(request);
      } catch (error) {
        this.#end('Ended', messageOf(error));
      }
    });
  }

  #start(): ChildProcess {
    const child = spawn(process.execPath, [PROGRAM], {
      env: { ...this.#env(), ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: undefined },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      windowsHide: true,
    });
    const onEnd = (why: string): void => void (this.#child === child && this.#end('Ended', why));
    child.on('error', (error) => onEnd(error.message));
    child.on('exit', (code, signal) => onEnd(`its helper ended with ${signal ?? `code ${code}`}`));
    child.on('message', (message) => {
      const reply = replySchema.safeParse(message).data;
      if (!reply || this.#child !== child) return;
      this.#waiting.shift()?.(reply);
      this.#wait();
    });
    // Only the timer keeps the program alive, and only while a reply is awaited.
    child.unref();
    child.channel?.unref();
    return child;
  }

  #wait(): void {
    clearTimeout(this.#timer);
    const isIdle = this.#waiting.length === 0;
    this.#timer = setTimeout(() => this.#end('Silent', ''), isIdle ? IDLE_MS : ANSWER_MS);
    if (isIdle) this.#timer.unref();
  }

  #end(code: string, message: string): void {
    clearTimeout(this.#timer);
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
    for (const answer of this.#waiting.splice(0)) answer({ fault: { code, message } });
  }
}
