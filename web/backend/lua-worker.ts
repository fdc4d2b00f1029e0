// Runs Lua. A script yields between its own instructions, but only ending a worker stops one inside a builtin.
import { serveScripts } from './script-service.js';

serveScripts(async (module, listeners) => {
  await module.runLua(''); // loads Lua
  return async ({ bytes, name, args }) => {
    const { exitCode, error } = await module.runLua(bytes, { name, args, ...listeners });
    return { exitCode, error };
  };
});
