wasmscope_library(rewrite)
target_link_libraries(wasmscope_rewrite PUBLIC wasmscope::wasm)
