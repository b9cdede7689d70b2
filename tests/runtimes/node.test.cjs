// Runs each case that the wasm module exports. BINDINGS is the module's JavaScript file.
const assert = require('node:assert');
const test = require('node:test');

// A new instance, as a new client would have.
function load() {
  delete require.cache[require.resolve(process.env.BINDINGS)];
  return require(process.env.BINDINGS);
}

const cases = Object.keys(load()).filter((name) => !name.startsWith('_') && name !== 'jittered_waits');
assert.ok(cases.includes('a_hung_attempt_is_cut_and_retried'));
for (const name of cases) {
  test(name, { timeout: 60_000 }, () => load()[name]());
}

test('jitter differs between clients', async () => {
  assert.notEqual(await load().jittered_waits(), await load().jittered_waits());
});
