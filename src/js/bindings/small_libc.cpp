// The link wraps these parts of the C library, which are large. musl reads a number by way of a 128-bit float in
// software, and libc++abi's last words bring in all of printf.

#include <cctype>
#include <cstdint>
#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {

/// In imports.js. Sets `used` to the length of the number that `text` begins with.
double wasmscope_read_number(const char* text, std::size_t size, std::uint32_t* used);

/// Unlike C's, it skips no spaces and leaves errno alone.
double __wrap_strtod(const char* text, const char** end) {
  std::size_t size = 0;
  while (std::isalnum(text[size]) || text[size] == '.' || text[size] == '+' || text[size] == '-') ++size;
  std::uint32_t used = 0;
  const double value = wasmscope_read_number(text, size, &used);
  if (end != nullptr) *end = text + used;
  return used == 0 ? 0 : value;
}

/// Rounds twice, as an engine does with a number that is passed for an f32.
float __wrap_strtof(const char* text, const char** end) { return static_cast<float>(__wrap_strtod(text, end)); }

[[noreturn]] void __wrap_abort_message(const char* /*format*/, ...) { std::abort(); }

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
