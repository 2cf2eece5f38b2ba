import { afterEach, test, vi } from 'vitest';
import { simulate } from './simulation.ts';
afterEach(() => void vi.unstubAllGlobals());
const [a,b=a]=(process.env.SEEDS??'1').split('-').map(Number);
test.each(Array.from({length:b-a+1},(_, i)=>a+i))('SEEDS=%i', async (seed) => {
  const {Session}=await import('node:inspector/promises'); const s=new Session(); if(process.env.P){s.connect(); await s.post('Profiler.enable'); await s.post('Profiler.start');} const u=process.cpuUsage();
  const Q={}; if(process.env.Q){const {StatementSync:St}=await import('node:sqlite'); const all=St.prototype.all; St.prototype.all=function(...a){const t=process.cpuUsage(); try{return all.apply(this,a)}finally{const q=(Q[this.sourceSQL.replace(/iif.*AS record/,'').slice(0,130)]??=[0,0]); const d=process.cpuUsage(t);q[0]+=(d.user+d.system)/1000;q[1]++}}}
  const c = await simulate(seed, {years:0, turns:Number(process.env.T??2000)}); if(process.env.P){console.info(process.cpuUsage(u));(await import('node:fs')).writeFileSync('/tmp/sim.prof',JSON.stringify((await s.post('Profiler.stop')).profile));} if(process.env.Q)console.info(Object.entries(Q).sort((a,b)=>b[1][0]-a[1][0]).slice(0,14).map(([k,v])=>'Error '+(v[0]|0)+' '+v[1]+' '+k).join('\n')); if (process.env.V) console.info(Object.entries(c).sort().join('\n'));
});
