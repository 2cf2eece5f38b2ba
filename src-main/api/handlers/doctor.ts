export const doctorHandlers = {};
