#pragma once

// One function for each way to mangle a name. Each throws Unreadable.

#include <string>
#include <string_view>

namespace wasmscope::symbols {

/// `_Z…`: C++, and the outer layer of Rust's legacy names.
std::string demangle_itanium(std::string_view name);
/// `_R…`
std::string demangle_rust_v0(std::string_view name);
/// The inner layer: a path without its hash, such as `_$LT$T$u20$as$u20$core..any..Any$GT$::type_id`.
std::string unescape_rust_path(std::string_view path);

}  // namespace wasmscope::symbols
