#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace wasmscope::formats {

/// A time that is written as milliseconds with at most three decimals.
struct Microseconds {
  std::int64_t count = 0;

  static Microseconds from_ms(double ms) { return {std::llround(ms * 1000)}; }
};

/// Text that is already JSON.
struct RawJson {
  std::string_view text;
};

/// Appends compact JSON, so that a column of a million numbers needs no document in memory. The output is ASCII, and
/// bytes that aren't UTF-8 become U+FFFD.
class JsonWriter {
 public:
  void value(std::string_view text);
  void value(Microseconds time);
  void value(RawJson json);
  void value(std::nullopt_t) { value(RawJson{"null"}); }
  template <std::integral Integer>
  void value(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      value(RawJson{number ? "true" : "false"});
    } else {
      write_integer(std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t>{number});
    }
  }
  template <typename Value>
  void value(const std::optional<Value>& maybe) {
    maybe ? value(*maybe) : value(std::nullopt);
  }

  /// `name` must need no escaping.
  JsonWriter& key(std::string_view name);
  template <typename Value>
  void field(std::string_view name, const Value& content) {
    key(name).value(content);
  }
  void field(std::string_view name, const char* text) { key(name).value(text); }
  /// Fields that never vary, as in `"a":1,"b":2`.
  void fields(RawJson members) { value(members); }

  void object(const auto& write_fields) {
    open('{');
    write_fields();
    close('}');
  }
  void array(const auto& write_items) {
    open('[');
    write_items();
    close(']');
  }

  /// An object of columns, as the Firefox Profiler has them.
  void table(std::string_view name, std::size_t length, const auto& write_columns) {
    key(name).object([&] {
      field("length", length);
      write_columns();
    });
  }
  /// An array of `cell(row)` for each row.
  void column(std::string_view name, const auto& rows, const auto& cell) {
    key(name).array([&] {
      for (const auto& row : rows) value(cell(row));
    });
  }
  /// An array of objects, each with the fields that `write_fields(row)` writes.
  void records(std::string_view name, const auto& rows, const auto& write_fields) {
    key(name).array([&] {
      for (const auto& row : rows) object([&] { write_fields(row); });
    });
  }
  void constant_column(std::string_view name, std::size_t length, RawJson cell);

  std::string finish() && { return std::move(text_) + '\n'; }

 private:
  void write_integer(std::int64_t number);
  void write_integer(std::uint64_t number);
  void open(char bracket);
  void close(char bracket);

  std::string text_;
  bool after_value_ = false;
};

}  // namespace wasmscope::formats
