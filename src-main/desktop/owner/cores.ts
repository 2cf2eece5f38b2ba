/** The two cores that the app can have. They are most of its code, and are loaded once the window is on its way. */
export { startService } from '../../api/service.ts';
export { linkToDaemon } from './daemon-link.ts';
