if(NOT EMSCRIPTEN)
  add_subdirectory(unit)
endif()
