#include "runtime/lua/calibration.hpp"

#include <algorithm>
#include <chrono>
#include <limits>

#include "wasmscope/hooks.h"

namespace wasmscope::lua {
namespace {

/// A loop that is given a C function. Each turn has so many instructions.
struct Drill {
  const char* source;
  double instructions;
};
constexpr int rounds = 3;  // of which the least counts, since the system may take the core away in any one
constexpr double turns = 250;
constexpr Drill arithmetic{"local n = 0 for i = 1, 250 do n = (n ~ i) + 1 >> 1 n = (n ~ i) + 1 >> 1 end", 7};
constexpr Drill lua_calls{"local function f(n) return n + 1 end local n = 0 for _ = 1, 250 do n = f(n) end", 7};
constexpr Drill three_lines{"local n = 0 for i = 1, 250 do\n n = (n ~ i) + 1 >> 1\n n = (n ~ i) + 1 >> 1 end", 7};
constexpr Drill c_calls{"local f, n = ..., 0 for _ = 1, 250 do n = f(n) end", 5};

/// A coarse clock is exact only at its steps, so it runs between two.
template <typename Work>
double ns_per_run(const Work& work) {
  using Clock = std::chrono::steady_clock;
  const auto run_until = [&work](Clock::time_point end, double& runs) {
    constexpr double max_runs = 1000;  // in case the clock stands still, as a test's may
    for (;;) {
      work();
      ++runs;
      if (const Clock::time_point now = Clock::now(); now > end || runs == max_runs) return now;
    }
  };
  double warm_ups = 0, runs = 0;
  const Clock::time_point start = run_until(Clock::now(), warm_ups);
  const Clock::time_point end = run_until(start + std::chrono::microseconds(250), runs);
  return std::chrono::duration<double, std::nano>(end - start).count() / runs;
}

/// Of the function that is on top of the stack.
double ns_per_call(lua_State* state) {
  return ns_per_run([state] {
    lua_pushvalue(state, -1);
    lua_pushcfunction(state, [](lua_State*) { return 1; });
    lua_call(state, 1, 0);
  });
}

double added_ns_per_turn(lua_State* plain, lua_State* hooked, const Drill& drill) {
  if (luaL_loadstring(plain, drill.source) != LUA_OK || luaL_loadstring(hooked, drill.source) != LUA_OK) return 0;
  double without = std::numeric_limits<double>::infinity(), with = without;
  for (int round = 0; round < rounds; ++round) {
    without = std::min(without, ns_per_call(plain));
    with = std::min(with, ns_per_call(hooked));
  }
  return std::max(with - without, 0.0) / turns;
}

}  // namespace

HookCosts measure_hook_costs(lua_State* plain, lua_State* hooked, bool has_lines) {
  // Lua stops at every instruction for a hook that counts them, and a second such hook adds nothing.
  const bool stops_anyway = (lua_gethookmask(plain) & LUA_MASKCOUNT) != 0;
  const double instruction_ns =
      stops_anyway ? 0 : added_ns_per_turn(plain, hooked, arithmetic) / arithmetic.instructions;
  const auto call_ns = [&](const Drill& drill) {
    return added_ns_per_turn(plain, hooked, drill) - drill.instructions * instruction_ns;
  };
  HookCosts costs{call_ns(lua_calls), call_ns(c_calls), instruction_ns};
  if (!has_lines) return costs;
  lua_sethook(hooked, lua_gethook(hooked), lua_gethookmask(hooked) | LUA_MASKLINE, lua_gethookcount(hooked));
  costs.line_ns = call_ns(three_lines) / 3;
  return costs;
}

double measure_block_cost() {
  constexpr int blocks = 1000;
  const auto report_blocks = [] {
    for (int turn = 0; turn < blocks; ++turn) {
      wasmscope_allocate(WASMSCOPE_MAIN_HEAP, &turn, 1);
      wasmscope_free(WASMSCOPE_MAIN_HEAP, &turn);
    }
  };
  double least_ns = std::numeric_limits<double>::infinity();
  for (int round = 0; round < rounds; ++round) least_ns = std::min(least_ns, ns_per_run(report_blocks));
  return least_ns / (2 * blocks);
}

}  // namespace wasmscope::lua
