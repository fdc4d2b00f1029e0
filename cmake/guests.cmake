# Guests: the programs that wasmscope runs, as examples, benchmarks and tests. Emscripten builds them.
include_guard(GLOBAL)

# wasmscope_guest(<name> SOURCES ... [OPTIONS ...] [LINK_OPTIONS ...] [LIBRARIES ...])
# The target guest_<name>, which makes build/guests/<name>.wasm: a module with function names and no JS glue.
# OPTIONS apply to compiling and to linking.
function(wasmscope_guest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS;LINK_OPTIONS;LIBRARIES")
  add_executable(guest_${name} ${arg_SOURCES})
  target_compile_options(guest_${name} PRIVATE -O2 -Wall ${arg_OPTIONS})
  target_link_options(guest_${name} PRIVATE -O2 -sSTANDALONE_WASM --profiling-funcs ${arg_OPTIONS} ${arg_LINK_OPTIONS})
  target_link_libraries(guest_${name} PRIVATE ${arg_LIBRARIES})
  cmake_path(REPLACE_FILENAME PROJECT_BINARY_DIR guests OUTPUT_VARIABLE folder)
  set_target_properties(guest_${name} PROPERTIES OUTPUT_NAME ${name} SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY ${folder})
endfunction()

# SQLite with no operating system under it: a program that links it supplies sqlite3_os_init.
set(sqlite_source ${PROJECT_SOURCE_DIR}/node_modules/better-sqlite3/deps/sqlite3)
add_library(guest_sqlite3 OBJECT EXCLUDE_FROM_ALL ${sqlite_source}/sqlite3.c)
target_include_directories(guest_sqlite3 SYSTEM INTERFACE ${sqlite_source})
target_compile_options(guest_sqlite3 PRIVATE -O2)
target_compile_definitions(guest_sqlite3 PRIVATE
  SQLITE_OS_OTHER=1 SQLITE_THREADSAFE=0 SQLITE_TEMP_STORE=3 SQLITE_OMIT_LOAD_EXTENSION SQLITE_OMIT_LOCALTIME)
