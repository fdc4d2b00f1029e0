#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <expected>
#include <limits>
#include <type_traits>

#include "runtime/interp/trap.hpp"

/// What the numeric instructions compute. The operand's C++ type says whether it is signed. Those written with plain
/// operators serve vectors too.
namespace wasmscope::interp::numeric {

using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

template <typename T>
using Checked = std::expected<T, TrapCode>;

// clang-format off
template <typename T> T add(T a, T b) { return a + b; }
template <typename T> T sub(T a, T b) { return a - b; }
template <typename T> T mul(T a, T b) { return a * b; }
template <typename T> T quotient(T a, T b) { return a / b; }
template <typename T> T bit_and(T a, T b) { return a & b; }
template <typename T> T bit_or(T a, T b) { return a | b; }
template <typename T> T bit_xor(T a, T b) { return a ^ b; }
template <typename T> T shl(T a, T b) { return a << (b & (sizeof(T) * 8 - 1)); }
template <typename T> T shr(T a, T b) { return a >> (b & (sizeof(T) * 8 - 1)); }
template <typename T> T rotl(T a, T b) { return std::rotl(a, static_cast<int>(b % (sizeof(T) * 8))); }
template <typename T> T rotr(T a, T b) { return std::rotr(a, static_cast<int>(b % (sizeof(T) * 8))); }
template <typename T> T clz(T a) { return std::countl_zero(a); }
template <typename T> T ctz(T a) { return std::countr_zero(a); }
template <typename T> T popcnt(T a) { return std::popcount(a); }

template <typename T> auto eq(T a, T b) { return a == b; }
template <typename T> auto ne(T a, T b) { return a != b; }
template <typename T> auto lt(T a, T b) { return a < b; }
template <typename T> auto gt(T a, T b) { return a > b; }
template <typename T> auto le(T a, T b) { return a <= b; }
template <typename T> auto ge(T a, T b) { return a >= b; }

template <typename T> T neg(T a) { return -a; }
template <typename T> T abs(T a) { return __builtin_elementwise_abs(a); }
template <typename T> T sqrt(T a) { return __builtin_elementwise_sqrt(a); }
template <typename T> T ceil(T a) { return __builtin_elementwise_ceil(a); }
template <typename T> T floor(T a) { return __builtin_elementwise_floor(a); }
template <typename T> T trunc(T a) { return __builtin_elementwise_trunc(a); }
template <typename T> T nearest(T a) { return __builtin_elementwise_nearbyint(a); }
template <typename T> T copysign(T a, T b) { return std::copysign(a, b); }

template <typename To, typename From> To convert(From a) { return static_cast<To>(a); }
// clang-format on

template <typename T>
Checked<T> div(T a, T b) {
  if (b == 0) return std::unexpected(TrapCode::divide_by_zero);
  if constexpr (std::is_signed_v<T>) {
    if (b == -1 && a == std::numeric_limits<T>::min()) return std::unexpected(TrapCode::integer_overflow);
  }
  return a / b;
}

template <typename T>
Checked<T> rem(T a, T b) {
  if (b == 0) return std::unexpected(TrapCode::divide_by_zero);
  if constexpr (std::is_signed_v<T>) {
    if (b == -1) return 0;
  }
  return a % b;
}

/// Unlike fmin, a NaN wins, and -0 is less than +0.
template <typename Float>
Float min(Float a, Float b) {
  if (std::isunordered(a, b)) return a + b;
  if (a == b) return std::signbit(a) ? a : b;
  return a < b ? a : b;
}

template <typename Float>
Float max(Float a, Float b) {
  if (std::isunordered(a, b)) return a + b;
  if (a == b) return std::signbit(a) ? b : a;
  return a > b ? a : b;
}

template <typename Integer, typename Float>
bool fits_when_truncated(Float a) {
  // Both bounds are powers of two, which a float holds exactly.
  constexpr auto lowest = static_cast<Float>(std::numeric_limits<Integer>::min());
  constexpr Float past_highest = static_cast<Float>(Integer{1} << (std::numeric_limits<Integer>::digits - 1)) * 2;
  return trunc(a) >= lowest && a < past_highest;
}

template <typename Integer, typename Float>
Checked<Integer> truncate(Float a) {
  if (fits_when_truncated<Integer>(a)) return static_cast<Integer>(a);
  return std::unexpected(std::isnan(a) ? TrapCode::invalid_conversion : TrapCode::integer_overflow);
}

template <typename Integer, typename Float>
Integer truncate_saturating(Float a) {
  if (fits_when_truncated<Integer>(a)) return static_cast<Integer>(a);
  if (std::isnan(a)) return 0;
  return a < 0 ? std::numeric_limits<Integer>::min() : std::numeric_limits<Integer>::max();
}

}  // namespace wasmscope::interp::numeric
