wasmscope_library(formats)
target_link_libraries(wasmscope_formats PUBLIC wasmscope::profiler PRIVATE wasmscope_json)
