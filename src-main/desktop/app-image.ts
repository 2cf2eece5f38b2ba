/** The AppImage that this app runs from. Its variables may also be inherited from another, such as a terminal's. */
export function ownAppImage(): string | undefined {
  const { APPIMAGE, APPDIR } = process.env;
  return APPDIR && process.execPath.startsWith(APPDIR) ? APPIMAGE : undefined;
}
