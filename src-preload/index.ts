import { contextBridge, ipcRenderer } from 'electron';
import { CALL_CHANNEL, EVENT_CHANNEL, type Bridge, type SentEvent } from '../src-shared/bridge.ts';

type Listener = (payload: never) => void;

const listeners = new Map<string, Set<Listener>>();

// The IPC event is not passed on, since it would hand the page `ipcRenderer` itself.
ipcRenderer.on(EVENT_CHANNEL, (_event, events: SentEvent[]) => {
  for (const [name, payload] of events)
    for (const listener of listeners.get(name) ?? []) listener(payload as never);
});

const bridge: Bridge = {
  call: (name, params) => ipcRenderer.invoke(CALL_CHANNEL, name, params),
  on(name, listener) {
    const named = listeners.get(name) ?? new Set();
    listeners.set(name, named.add(listener));
    return () => void named.delete(listener);
  },
};

contextBridge.exposeInMainWorld('routines', bridge);
