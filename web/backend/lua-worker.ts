// Runs Lua. A script yields between its own instructions, but only ending a worker stops one inside a builtin.
import type { LuaResult } from 'wasmscope';
import { serveScripts } from './script-service.js';

serveScripts(async (module, listeners) => {
  await module.runLua(''); // loads Lua
  return ({ bytes, name, args }) => {
    let result: LuaResult;
    return {
      async run() {
        result = await module.runLua(bytes, { name, args, ...listeners });
      },
      conclude: () => ({ exitCode: result.exitCode, error: result.error }),
    };
  };
});
