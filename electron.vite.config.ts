import { resolve } from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import { normalizePath } from 'vite';
import { quickCommand } from './scripts/quick-command.ts';

const at = (path: string): string => resolve(import.meta.dirname, path);

// Every library is bundled, so the build runs with no node_modules beside it.
export default defineConfig({
  main: {
    plugins: [quickCommand(normalizePath(at('src-main/cli/program.ts')))],
    build: {
      externalizeDeps: false,
      minify: true,
      rolldownOptions: {
        input: { index: at('src-main/desktop/main.ts'), cli: at('src-main/cli/main.ts') },
        external: [/^node:/],
      },
    },
  },
  preload: {
    build: {
      externalizeDeps: false,
      rolldownOptions: {
        input: { index: at('src-preload/index.ts') },
        // A sandboxed preload cannot be an ES module.
        output: { format: 'cjs', entryFileNames: '[name].cjs' },
      },
    },
  },
  renderer: {
    root: at('src-renderer'),
    plugins: [react()],
    build: {
      minify: true,
      // The content security policy allows no data: scripts or fonts.
      assetsInlineLimit: 0,
      // The page is read from disk, where one file loads faster than several.
      chunkSizeWarningLimit: 2000,
      rolldownOptions: { input: at('src-renderer/index.html') },
    },
  },
});
