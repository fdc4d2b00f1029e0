wasmscope_library(profiler)
