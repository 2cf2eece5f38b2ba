import { byId } from '../../store/table.ts';
import type { Handlers } from './handler.ts';

export const doctorHandlers: Handlers<'doctor'> = {
  'doctor.check': async (desk) => {
    const { about, zones, clock, live, keeper, loginItem } = desk;
    const { checkSetUp } = await import('../../doctor/checks.ts');
    const checks = await checkSetUp({
      home: about.home,
      zones,
      now: clock.now(),
      bots: live.bots.all().toSorted(byId),
      settings: live.settings.get(),
      running: {
        owner: about.owner,
        storageFault: keeper.fault,
        loginItem,
        environment: () => desk.environment(),
      },
    });
    return { checks };
  },
};
