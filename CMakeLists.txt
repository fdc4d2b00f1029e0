cmake_minimum_required(VERSION 3.28)
project(wasmscope VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/embedding.cmake)
  return()
endif()

option(WASMSCOPE_TESTS "Build the tests" ON)

include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src/profiler)
add_subdirectory(src/runtime)
add_subdirectory(src/formats)
if(EMSCRIPTEN)
  add_subdirectory(src/js)
  add_subdirectory(examples)
  add_subdirectory(web)
  add_subdirectory(bench/programs)
else()
  add_subdirectory(src/embed)
  add_subdirectory(src/helper)
endif()

if(WASMSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
