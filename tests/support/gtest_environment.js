// Emscripten hides node's environment from a program, and GoogleTest takes its shard and its filter
// from there.
Module['preRun'] = [() => {
  for (const [name, value] of Object.entries(process.env)) {
    if (name.startsWith('GTEST_')) ENV[name] = value;
  }
}];
