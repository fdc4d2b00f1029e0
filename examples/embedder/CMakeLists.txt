# A project of its own, which takes wasmscope as any other would.
cmake_minimum_required(VERSION 3.28)
project(stackcalc LANGUAGES C CXX)

add_subdirectory(../.. wasmscope)

add_executable(stackcalc stackcalc.c)
target_link_libraries(stackcalc PRIVATE wasmscope::profiler)

if(EMSCRIPTEN)
  set_target_properties(stackcalc PROPERTIES SUFFIX .mjs)
  target_link_options(stackcalc PRIVATE -sALLOW_MEMORY_GROWTH -sDYNAMIC_EXECUTION=0 -sINVOKE_RUN=0
                                        -sEXPORTED_RUNTIME_METHODS=callMain)
endif()
