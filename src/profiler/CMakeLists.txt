wasmscope_library(profiler)
target_include_directories(wasmscope_profiler PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

if(NOT EMSCRIPTEN)
  find_package(Threads REQUIRED)
  target_link_libraries(wasmscope_profiler PUBLIC Threads::Threads)
endif()
