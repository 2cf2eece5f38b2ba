import type { App } from './harness.ts';

/** A tray cannot be read back, so this notes what it is given from now on. */
export async function watchTray(app: App) {
  await app.electron.evaluate(({ Tray }) => {
    const shown = ((globalThis as any).tray = {} as Record<string, unknown>);
    for (const name of ['setImage', 'setContextMenu'] as const) {
      const real = Tray.prototype[name] as (given: unknown) => void;
      Tray.prototype[name] = function (given: any) {
        real.call(this, given);
        shown[name] = given;
      };
    }
  });
  return {
    icon: () => app.electron.evaluate(() => (globalThis as any).tray.setImage?.split('/').at(-1)),
    labels: () =>
      app.electron.evaluate(() =>
        (globalThis as any).tray.setContextMenu?.items.map((item: any) => item.label).filter(Boolean),
      ),
    choose: (...path: string[]) =>
      app.electron.evaluate((_electron, labels) => {
        const find = (menu: any, label: string) => menu.items.find((item: any) => item.label === label);
        const item = labels.reduce((at, label) => find(at.submenu, label), {
          submenu: (globalThis as any).tray.setContextMenu,
        }) as any;
        setImmediate(() => item.click());
      }, path),
  };
}
