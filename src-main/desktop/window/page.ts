import { join } from 'node:path';
import {
  app,
  Menu,
  protocol,
  type ProtocolRequest,
  type ProtocolResponse,
  session,
  shell,
  type WebContents,
} from 'electron';
import { fileFor, isForBrowser, isSameSite, PAGE_SCHEME, PAGE_URL } from './addresses.ts';

const BUILD = join(app.getAppPath(), 'out');
export const PRELOAD = join(BUILD, 'preload', 'index.cjs');

/** Under `npm run dev` the page comes from Vite. */
export const PAGE = (!app.isPackaged && process.env.ELECTRON_RENDERER_URL) || PAGE_URL;

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** Chromium's `net::ERR_FILE_NOT_FOUND`. */
const NOT_FOUND = -6;

/** For the Copy buttons. Nothing can be read with it. */
const ONLY_PERMISSION = 'clipboard-sanitized-write';

/** Must come before `ready`. A scheme of our own has an origin and headers, which `file:` lacks. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: PAGE_SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

const styleSent = Promise.withResolvers<void>();

/** The style sheet is the last of its files that the page asks for. */
export const pageIsSent = styleSent.promise;

function serveFile({ url }: ProtocolRequest, answer: (response: ProtocolResponse) => void): void {
  const path = fileFor(url, join(BUILD, 'renderer'));
  answer(
    path ? { path, headers: { 'Content-Security-Policy': CONTENT_SECURITY_POLICY } } : { error: NOT_FOUND },
  );
  if (path?.endsWith('.css')) setImmediate(styleSent.resolve);
}

export function prepareSession(): void {
  // Its successor `protocol.handle` loads Node's `fetch` classes, which adds about a tenth to the launch.
  protocol.registerFileProtocol(PAGE_SCHEME, serveFile);
  const { defaultSession } = session;
  defaultSession.setPermissionCheckHandler((_page, permission) => permission === ONLY_PERMISSION);
  defaultSession.setPermissionRequestHandler((_page, permission, answer) =>
    answer(permission === ONLY_PERMISSION),
  );
  // With a language set, Chromium downloads its dictionary.
  defaultSession.setSpellCheckerLanguages([]);
}

/** Keeps a window on the app's page. Links go to the browser. */
export function confine(contents: WebContents, onLinkFailure: (error: unknown) => void): void {
  const openOutside = (url: string): void => {
    if (isForBrowser(url)) shell.openExternal(url).catch(onLinkFailure);
  };
  contents.setWindowOpenHandler(({ url }) => {
    openOutside(url);
    return { action: 'deny' };
  });
  contents.on('will-frame-navigate', (event) => {
    const isReload = event.url === contents.getURL();
    if (isReload) return;
    event.preventDefault();
    if (!isSameSite(event.url, PAGE)) openOutside(event.url);
  });
}

/** Electron has no menu on a right click unless it is given one. */
export function offerEditMenu(contents: WebContents): void {
  contents.on('context-menu', (_event, { isEditable, selectionText, editFlags }) => {
    if (!isEditable && !selectionText) return;
    Menu.buildFromTemplate([
      { role: 'cut', visible: isEditable, enabled: editFlags.canCut },
      { role: 'copy', enabled: editFlags.canCopy },
      { role: 'paste', visible: isEditable, enabled: editFlags.canPaste },
      { role: 'selectAll', visible: isEditable },
    ]).popup();
  });
}
