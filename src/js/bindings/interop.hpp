#pragma once

// What the bindings share. core.ts declares their TypeScript side.
//
// No exception may cross the boundary in either direction, since it would skip the code that restores the stack
// pointer. So bound functions are guarded(), and the callbacks that they are given never throw.

#include <emscripten/val.h>

#include <cstdint>
#include <exception>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "profiler/recorder.hpp"

namespace wasmscope::js {

using emscripten::val;

/// The one Recorder of this instance of the module.
Recorder& recorder();

/// The body's result, or a JavaScript Error in place of the exception that it threw.
template <typename Body>
val guarded(Body body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return val::global("Error").new_(std::string("out of memory: wasmscope and its guests share at most 4 GB"));
  } catch (const std::exception& error) {
    return val::global("Error").new_(std::string(error.what()));
  }
}

/// A typed array over our own memory, valid until the next allocation.
template <typename Element>
val view_of(std::span<const Element> elements) {
  return val(emscripten::typed_memory_view(elements.size(), elements.data()));
}

inline val copy_to_js(const void* data, std::size_t size) {
  return view_of(std::span(static_cast<const std::uint8_t*>(data), size)).call<val>("slice");
}

/// `array` is a Uint8Array.
inline std::vector<std::uint8_t> to_bytes(const val& array) {
  return emscripten::convertJSArrayToNumberVector<std::uint8_t>(array);
}

inline std::vector<std::string> to_strings(const val& array) { return emscripten::vecFromJSArray<std::string>(array); }

}  // namespace wasmscope::js
