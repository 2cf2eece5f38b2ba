/** What Windows and macOS know the app by. */
export const APP_ID = 'app.routines.desktop';

const HIDDEN = '--hidden';
const HOME = '--routines-home=';

export interface LaunchOptions {
  /** Start in the tray, with no window. */
  hidden: boolean;
  /** Stands for ROUTINES_HOME, since a login item cannot set variables on every system. */
  home: string | undefined;
}

/** Other arguments are Chromium's. */
export function readLaunchOptions(argv: string[]): LaunchOptions {
  return {
    hidden: argv.includes(HIDDEN),
    home: argv.find((arg) => arg.startsWith(HOME))?.slice(HOME.length),
  };
}

export function launchArguments({ hidden, home }: LaunchOptions): string[] {
  return [...(hidden ? [HIDDEN] : []), ...(home ? [HOME + home] : [])];
}

/** The AppImage that this app runs from. Its variables may also be inherited from another, such as a terminal's. */
export function ownAppImage(): string | undefined {
  const { APPIMAGE, APPDIR } = process.env;
  return APPDIR && process.execPath.startsWith(APPDIR) ? APPIMAGE : undefined;
}
