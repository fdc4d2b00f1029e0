option(WASMSCOPE_FUZZ "Build the libFuzzer targets; scripts/fuzz sets this in the sanitizers preset" OFF)

add_subdirectory(spec)
if(NOT EMSCRIPTEN)
  add_subdirectory(unit)
endif()
if(WASMSCOPE_FUZZ)
  add_subdirectory(fuzz)
endif()
