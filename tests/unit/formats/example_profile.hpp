#pragma once

#include "profiler/profile.hpp"

namespace wasmscope {

/// Uses every field. tests/cases/profile-v1.json holds it, so it must not change: give a new field a new example.
inline Profile version_1_profile() {
  return {
      .name = "demo.wasm",
      .mode = Mode::exact,
      .interval_ms = 0.5,
      .start_unix_ms = 1700000000000.25,
      .duration_ms = 20,
      .functions =
          {{.name = "main", .raw_name = "main", .module = "demo.wasm", .index = 1, .file = "demo.c", .line = 7},
           {.name = "walk", .raw_name = "_ZL4walki", .module = "demo.wasm", .index = 2},
           {.name = "walk", .raw_name = "walk", .module = "lib.wasm", .index = 2},
           {.name = "fd_write",
            .raw_name = "fd_write",
            .module = "demo.wasm",
            .index = 0,
            .kind = FunctionKind::import},
           {.name = "(folded)", .kind = FunctionKind::synthetic}},
      .threads = {{.name = "main",
                   .paths = {{no_path, 0, 1, 10}, {0, 1, 2, 200}, {1, 1, 30, 3000}, {2, 2, 4, 40000}, {0, 3, 5, 0}},
                   .samples = {{1, 1, 0}, {2, 2.5, 2}, {4.5, 0.125, 3}, {10, 4, 4}, {14, 1, 1}},
                   .markers = {{MarkerKind::profiler, "Start profiling", 0, {}},
                               {MarkerKind::call, "walk", 2, 4.625},
                               {MarkerKind::user, "level loaded", 9.5, {}},
                               {MarkerKind::trap, "unreachable", 15, {}},
                               {MarkerKind::profiler, "Stop profiling", 20, {}}}},
                  {.name = "worker", .paths = {{no_path, 1, 0, 7}, {0, 4, 6, 500000}}, .samples = {{3, 8, 1}}}},
      .sources = {{"demo.c"}},
      .capabilities = {{"instructions", CapabilityState::enabled, true, ""},
                       {"devtools", CapabilityState::unavailable, false, "not in a browser"}},
      .artifacts = {{"firefox", "out/profile.json"}},
      .warnings = {"some paths were folded"},
  };
}

/// One function that calls itself, with a call and an instruction at each depth.
inline Profile recursion_profile(PathIndex depth) {
  Profile profile{.functions = {{.name = "descend"}}, .threads = {{}}};
  for (PathIndex path = 0; path < depth; ++path)
    profile.threads[0].paths.push_back({path ? path - 1 : no_path, 0, 1, 1});
  return profile;
}

}  // namespace wasmscope
