import type { Page } from '@playwright/test';

/** Finds a page's controls by the names that a screen reader gives them. A text must match whole. */
export function controlsOf(page: Page) {
  const byRole = (role: Parameters<Page['getByRole']>[0]) => (name: string | RegExp) =>
    page.getByRole(role, { name, exact: true });
  const button = byRole('button');
  return {
    button,
    field: byRole('textbox'),
    radio: byRole('radio'),
    region: byRole('region'),
    row: byRole('article'),
    goTo: (name: string) =>
      page
        .getByRole('navigation')
        .getByRole('button', { name: new RegExp(`^${name}\\b`) })
        .click(),
    async choose(select: RegExp, option: string) {
      await button(select).click();
      await byRole('option')(option).click();
    },
    async fromMenu(routine: string, item: string) {
      await button(`More for ${routine}`).click();
      await byRole('menuitem')(item).click();
    },
  };
}
