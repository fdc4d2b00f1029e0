wasmscope_library(interp)
target_link_libraries(wasmscope_interp PUBLIC wasmscope::wasm)
