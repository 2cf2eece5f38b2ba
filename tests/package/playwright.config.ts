import { defineConfig } from '@playwright/test';
import app from '../../playwright.config.ts';

// The installed app mostly waits for a real minute to come, and npm for the registry, so the two run side by side.
export default defineConfig(app, { testDir: '.', timeout: 900_000, workers: 2 });
