import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Resvg } from '@resvg/resvg-js';
import type { TrayState } from '../src-main/desktop/tray/summary.ts';

/** Draws every icon in resources/ from the shapes in resources/sources/marks.svg. */

const RESOURCES = resolve(import.meta.dirname, '../resources');
const MARKS = readFileSync(resolve(RESOURCES, 'sources/marks.svg'), 'utf8');

/** A tile of its own keeps the mark readable on a light panel and on a dark one. */
const TILES: Record<TrayState, string> = {
  idle: '#5563e0',
  running: '#178a55',
  'needs-you': '#c76a00',
  failed: '#d2353c',
  paused: '#676c7a',
};

function mark(state: TrayState, colour: string, scale: number): string {
  return `<g transform="translate(16 16) scale(${scale}) translate(-16 -16)" fill="${colour}" stroke="${colour}"
    stroke-width="3" stroke-linecap="round" stroke-linejoin="round"><use href="#dial"/><use href="#${state}"/></g>`;
}

function draw(file: string, pixels: number, body: string): void {
  const svg = MARKS.replace('</svg>', `${body}</svg>`);
  const image = new Resvg(svg, { fitTo: { mode: 'width', value: pixels }, font: { loadSystemFonts: false } });
  writeFileSync(resolve(RESOURCES, file), image.render().asPng());
}

const APP_ICON = `<linearGradient id="sky" x2="0" y2="1"><stop stop-color="#7180f5"/><stop offset="1" stop-color="#3946c0"/></linearGradient>
   <rect x="2" y="2" width="28" height="28" rx="6.4" fill="url(#sky)"/>${mark('idle', '#fff', 0.68)}`;
draw('icon.png', 512, APP_ICON);
draw('window-icon.png', 128, APP_ICON);

for (const [state, tile] of Object.entries(TILES) as [TrayState, string][]) {
  draw(
    `tray/${state}.png`,
    64,
    `<rect width="32" height="32" rx="7" fill="${tile}"/>${mark(state, '#fff', 0.86)}`,
  );
  draw(`tray/${state}Template.png`, 18, mark(state, '#000', 1));
  draw(`tray/${state}Template@2x.png`, 36, mark(state, '#000', 1));
}
