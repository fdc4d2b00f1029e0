wasmscope_library(wasi)
target_link_libraries(wasmscope_wasi PUBLIC wasmscope::wasm)
