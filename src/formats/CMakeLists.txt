wasmscope_library(formats)
target_link_libraries(wasmscope_formats PUBLIC wasmscope::profiler PRIVATE wasmscope_json)
if(EMSCRIPTEN)
  # Export is rare and the download is not: keep iostreams out, and optimise for size.
  target_compile_definitions(wasmscope_formats PRIVATE JSON_NO_IO)
  target_compile_options(wasmscope_formats PRIVATE -Oz)
endif()
