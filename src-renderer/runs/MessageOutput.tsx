import type { ReactNode } from 'react';
import type { Message } from '../../src-shared/message.ts';
import { isAbridged, wholeOutput } from '../../src-shared/output.ts';
import { navigate } from '../app/navigation.ts';
import { AgentReply } from '../bots/conversation/AgentReply.tsx';
import { counted } from '../time/format.ts';
import { Output } from './Output.tsx';
import { openOutputReader } from './OutputReader.tsx';
import { readPage } from './sources.ts';

/** What a bot wrote in one turn. */
export function MessageOutput({ message, isAgent }: { message: Message; isAgent: boolean }): ReactNode {
  const { output, outputChars, outputDropped } = message;
  if (outputDropped) {
    return (
      <p className="soft">
        Its output of {counted(outputChars, 'character')} was dropped to keep the history within{' '}
        <button
          type="button"
          className="link"
          onClick={() => navigate({ view: 'settings', page: 'general' })}
        >
          its size
        </button>
        .
      </p>
    );
  }
  return (
    <>
      {isAgent ? (
        <AgentReply message={message} />
      ) : (
        output && <Output text={output} whole={() => wholeOutput(readPage, message)} />
      )}
      {isAbridged(message) && (
        <p className="hint">
          This is the start and the end of {counted(outputChars, 'character')}.{' '}
          <button type="button" className="link" onClick={() => openOutputReader(message)}>
            Read it in pages
          </button>
        </p>
      )}
    </>
  );
}
