import type { Handlers } from './handler.ts';

// UNBUILT
export const doctorHandlers: Handlers<'doctor'> = { 'doctor.check': () => ({ checks: [] }) };
