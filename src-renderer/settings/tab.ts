import { create } from 'zustand';

export type SettingsTab = 'general' | 'webhook' | 'transfer' | 'doctor';

/** Outlives the page, so that someone who went to mend a bot comes back to the doctor. */
export const useSettingsTab = create<{ tab: SettingsTab }>(() => ({ tab: 'general' }));
