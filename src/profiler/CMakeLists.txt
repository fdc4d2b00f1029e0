wasmscope_library(profiler)

if(NOT EMSCRIPTEN)
  find_package(Threads REQUIRED)
  target_link_libraries(wasmscope_profiler PUBLIC Threads::Threads)
endif()
