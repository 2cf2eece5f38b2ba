import { defineConfig } from '@playwright/test';
import app from '../../playwright.config.ts';

export default defineConfig({ ...app, testDir: '.', testMatch: '*.spec.ts', testIgnore: 'node_modules/**' });
