# The writers are here. A project that embeds the profiler compiles only those: the reader needs exceptions.
wasmscope_library(formats)
file(GLOB reader CONFIGURE_DEPENDS reader/*.cpp)
target_sources(wasmscope_formats PRIVATE ${reader})
target_link_libraries(wasmscope_formats PUBLIC wasmscope::profiler PRIVATE wasmscope_json)
target_compile_definitions(wasmscope_formats PRIVATE JSON_NO_IO)
if(EMSCRIPTEN)
  # Export is rare and the download is not.
  target_compile_options(wasmscope_formats PRIVATE -Oz)
else()
  file(GLOB diff CONFIGURE_DEPENDS diff/*.cpp)
  target_sources(wasmscope_formats PRIVATE ${diff})
endif()
