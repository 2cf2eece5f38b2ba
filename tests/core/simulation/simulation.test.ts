import { afterEach, test, vi } from 'vitest';
import { simulate } from './simulation.ts';
afterEach(() => void vi.unstubAllGlobals());
const [a,b=a]=(process.env.SEEDS??'1').split('-').map(Number);
test.each(Array.from({length:b-a+1},(_, i)=>a+i))('SEEDS=%i', async (seed) => {
  const c = await simulate(seed, {years:0, turns:Number(process.env.T??2000)}); if (process.env.V) console.info(Object.entries(c).sort().join('\n'));
});
