# The Go and Zig programs here are built by tests/support/toolchains.js.
include(${PROJECT_SOURCE_DIR}/cmake/guests.cmake)

# An -O1 link is quick, and leaves the calls that these programs unwind through.
wasmscope_guest(exceptions SOURCES exceptions.cpp OPTIONS -fwasm-exceptions LINK_OPTIONS -O1)
wasmscope_guest(longjmp SOURCES longjmp.c OPTIONS -sSUPPORT_LONGJMP=wasm LINK_OPTIONS -O1)
wasmscope_guest(wasi-edges SOURCES wasi-edges.c LINK_OPTIONS -O1)

add_custom_target(test_programs DEPENDS guest_exceptions guest_longjmp guest_wasi-edges)
