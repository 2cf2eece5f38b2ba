import { app } from 'electron';

/**
 * Whose clock and week the person uses. The page's own `navigator.language` is only the nearest language that
 * Chromium is translated into, which gives Australia the British clock and ignores the region setting.
 */
export function regionalLocale(): string | undefined {
  const { LC_ALL, LC_TIME, LANG } = process.env;
  const name = process.platform === 'linux' ? LC_ALL || LC_TIME || LANG : app.getSystemLocale();
  return /^[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2}|-\d{3})?\b/.exec(name?.replaceAll('_', '-') ?? '')?.[0];
}
