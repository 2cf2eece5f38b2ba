import { expect } from 'vitest';

export const refused = (code: number, text: string) => ({ code, stderr: expect.stringContaining(text) });
export const said = (text: string) => ({ code: 0, stdout: expect.stringContaining(text) });
export const lines = (text: string) => text.trimEnd().split('\n');
