// Runs each case that the wasm module exports. The argument is the module's JavaScript file.
// A panic is an uncaught error, which ends the process with its stack.
const assert = require('node:assert');

const bindings = require.resolve(process.argv[2]);
Error.stackTraceLimit = 20;

// A new instance, as a new client would have.
function load() {
  delete require.cache[bindings];
  return require(bindings);
}

async function main() {
  const watchdog = setTimeout(() => assert.fail('a case hangs'), 120_000);
  const cases = Object.keys(load()).filter((name) => !name.startsWith('_') && name !== 'jittered_waits');
  assert.ok(cases.includes('a_hung_attempt_is_cut_and_retried'));
  for (const name of cases) {
    console.log(name);
    await load()[name]();
  }
  assert.notEqual(await load().jittered_waits(), await load().jittered_waits());
  console.log(`${cases.length} cases passed, and jitter differs between clients`);
  clearTimeout(watchdog);
}

main();
