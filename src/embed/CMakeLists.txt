wasmscope_library(embed)
target_link_libraries(wasmscope_embed PUBLIC wasmscope::formats)
