import { afterEach, test, vi } from 'vitest';
import { simulate } from './simulation.ts';
afterEach(() => void vi.unstubAllGlobals());
const [a,b=a]=(process.env.SEEDS??'1').split('-').map(Number);
test.each(Array.from({length:b-a+1},(_, i)=>a+i))('SEEDS=%i', async (seed) => {
  const {Session}=await import('node:inspector/promises'); const s=new Session(); if(process.env.P){s.connect(); await s.post('Profiler.enable'); await s.post('Profiler.start');} const u=process.cpuUsage();
  const c = await simulate(seed, {years:0, turns:Number(process.env.T??2000)}); if(process.env.P){console.info(process.cpuUsage(u));(await import('node:fs')).writeFileSync('/tmp/sim.prof',JSON.stringify((await s.post('Profiler.stop')).profile));} if (process.env.V) console.info(Object.entries(c).sort().join('\n'));
});
