import { normalizePath, type Plugin } from 'vite';

const BUILTIN_IMPORT = /^import (?:([\w$]+)(?:, )?)?(?:\{(.*)\})? from ("node:[\w/]+");$/gm;

function asLookUp(_line: string, whole: string | undefined, parts: string | undefined, name: string): string {
  const bindings = [whole, parts && `{${parts.replaceAll(' as ', ': ')}}`].filter(Boolean);
  return bindings.map((binding) => `const ${binding} = process.getBuiltinModule(${name});`).join(' ');
}

/**
 * Importing one of Node's own modules also loads all that it would load lazily, which is a third of what the command
 * adds to Node's start-up. So the chunks that every command needs look those modules up instead.
 */
export function quickCommand(programFile: string): Plugin {
  return {
    name: 'quick-command',
    generateBundle(_options, bundle) {
      const chunks = Object.values(bundle).filter((file) => file.type === 'chunk');
      const needed = new Set(
        chunks.filter(({ moduleIds }) => moduleIds.map(normalizePath).includes(programFile)),
      );
      for (const chunk of needed) {
        chunk.code = chunk.code.replaceAll(BUILTIN_IMPORT, asLookUp);
        for (const other of chunks) if (chunk.imports.includes(other.fileName)) needed.add(other);
      }
    },
  };
}
