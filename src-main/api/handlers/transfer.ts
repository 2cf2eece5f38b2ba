export const transferHandlers = {};
