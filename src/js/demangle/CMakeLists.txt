add_executable(wasmscope_demangle_module module.cpp)
wasmscope_configure(wasmscope_demangle_module)
target_link_libraries(wasmscope_demangle_module PRIVATE wasmscope::demangle)
set_target_properties(wasmscope_demangle_module PROPERTIES OUTPUT_NAME demangle SUFFIX .wasm)
target_link_options(wasmscope_demangle_module PRIVATE
  -O2 --no-entry -sSTANDALONE_WASM -sPURE_WASI -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sINITIAL_HEAP=1MB)
