find_package(Catch2 3 REQUIRED)

# One Catch2 program, <folder>_tests, for each folder here.
function(wasmscope_unit_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  wasmscope_configure(${folder}_tests)
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_include_directories(${folder}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${folder}_tests PRIVATE Catch2::Catch2WithMain ${ARGN})
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${folder} COMMAND ${folder}_tests)
endfunction()

wasmscope_unit_tests(profiler wasmscope::profiler)
wasmscope_unit_tests(formats wasmscope::formats wasmscope_json)
wasmscope_unit_tests(wasm wasmscope::wasm)
wasmscope_unit_tests(wasi wasmscope::wasi)
wasmscope_unit_tests(interp wasmscope::runtime)
