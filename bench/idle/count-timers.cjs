// Loaded ahead of each app. Prints a line whenever any timer of the main process fires.
const { createHook, executionAsyncResource } = require('node:async_hooks');
const { writeSync } = require('node:fs');

createHook({
  before() {
    if (executionAsyncResource().constructor?.name === 'Timeout') writeSync(1, 'timer\n');
  },
}).enable();
