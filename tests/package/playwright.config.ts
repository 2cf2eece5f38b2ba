import { defineConfig } from '@playwright/test';
import app from '../../playwright.config.ts';

export default defineConfig(app, { testDir: '.', timeout: 900_000 });
