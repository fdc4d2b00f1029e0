#pragma once

#include <algorithm>
#include <limits>

#include "runtime/interp/handlers/numeric.hpp"
#include "runtime/interp/registers.hpp"

#ifdef __SSSE3__
#include <tmmintrin.h>
#endif

/// What the vector instructions compute, where the scalar definition does not carry over.
namespace wasmscope::interp::numeric {

template <typename Lane>
inline constexpr int lanes = 16 / sizeof(Lane);

/// Builds a vector from a function of the lane's index. The compiler turns most of these back into one instruction.
template <typename Lane>
WASMSCOPE_INLINE Vector<Lane> by_lane(auto compute) {
  Vector<Lane> result;
#pragma unroll
  for (int i = 0; i < lanes<Lane>; ++i) result[i] = static_cast<Lane>(compute(i));
  return result;
}

template <typename Lane, auto Scalar>
WASMSCOPE_INLINE Vector<Lane> each_pair(Vector<Lane> a, Vector<Lane> b) {
  return by_lane<Lane>([&](int i) { return Scalar(a[i], b[i]); });
}

/// Converts lanes from `First` on. Result lanes left over are zero.
template <typename To, typename From, auto Scalar = convert<To, From>, int First = 0>
WASMSCOPE_INLINE Vector<To> convert_lanes(Vector<From> a) {
  return by_lane<To>([&](int i) { return i < lanes<From> ? Scalar(a[(First + i) % lanes<From>]) : To{}; });
}

template <typename Wide, typename Narrow>
WASMSCOPE_INLINE Vector<Wide> extend_high(Vector<Narrow> a) {
  return convert_lanes<Wide, Narrow, convert<Wide, Narrow>, lanes<Wide>>(a);
}

template <typename Wide, typename Narrow>
WASMSCOPE_INLINE Vector<Wide> multiply_low(Vector<Narrow> a, Vector<Narrow> b) {
  return convert_lanes<Wide, Narrow>(a) * convert_lanes<Wide, Narrow>(b);
}

template <typename Wide, typename Narrow>
WASMSCOPE_INLINE Vector<Wide> multiply_high(Vector<Narrow> a, Vector<Narrow> b) {
  return extend_high<Wide, Narrow>(a) * extend_high<Wide, Narrow>(b);
}

template <typename Wide, typename Narrow>
WASMSCOPE_INLINE Vector<Wide> add_neighbours(Vector<Narrow> a) {
  return by_lane<Wide>([&](int i) { return a[2 * i] + a[2 * i + 1]; });
}

WASMSCOPE_INLINE Vector<u32> dot(Vector<i16> a, Vector<i16> b) {
  return by_lane<u32>(
      [&](int i) { return static_cast<u32>(a[2 * i] * b[2 * i]) + static_cast<u32>(a[2 * i + 1] * b[2 * i + 1]); });
}

template <typename Narrow>
Narrow saturate(int value) {
  return std::clamp<int>(value, std::numeric_limits<Narrow>::min(), std::numeric_limits<Narrow>::max());
}

template <typename Narrow, typename Wide>
WASMSCOPE_INLINE Vector<Narrow> narrow(Vector<Wide> a, Vector<Wide> b) {
  return by_lane<Narrow>([&](int i) { return saturate<Narrow>((i < lanes<Wide> ? a : b)[i % lanes<Wide>]); });
}

template <typename Lane>
WASMSCOPE_INLINE u32 bitmask(Vector<Lane> a) {
  u32 mask = 0;
#pragma unroll
  for (int i = 0; i < lanes<Lane>; ++i) mask |= static_cast<u32>(a[i] < 0) << i;
  return mask;
}

/// An index past the last lane gives zero.
WASMSCOPE_INLINE Vector<u8> swizzle(Vector<u8> a, Vector<u8> indices) {
#if defined(__wasm_simd128__)
  return std::bit_cast<Vector<u8>>(
      __builtin_wasm_swizzle_i8x16(std::bit_cast<Vector<i8>>(a), std::bit_cast<Vector<i8>>(indices)));
#elif defined(__SSSE3__)
  const Vector<u8> zeroing = indices | std::bit_cast<Vector<u8>>(indices > 15);
  return std::bit_cast<Vector<u8>>(_mm_shuffle_epi8(std::bit_cast<__m128i>(a), std::bit_cast<__m128i>(zeroing)));
#else
  return by_lane<u8>([&](int i) { return indices[i] < 16 ? a[indices[i]] : 0; });
#endif
}

// clang-format off
template <typename V> V bit_not(V a) { return ~a; }
template <typename V> V and_not(V a, V b) { return a & ~b; }
template <typename V> V lesser(V a, V b) { return b < a ? b : a; }
template <typename V> V greater(V a, V b) { return a < b ? b : a; }
template <typename V> V add_saturating(V a, V b) { return __builtin_elementwise_add_sat(a, b); }
template <typename V> V sub_saturating(V a, V b) { return __builtin_elementwise_sub_sat(a, b); }
template <typename V> V count_ones(V a) { return __builtin_elementwise_popcount(a); }
template <typename V> bool any_true(V a) { return __builtin_reduce_or(a) != 0; }
template <typename V> bool all_true(V a) { return __builtin_reduce_or(a == 0) == 0; }
template <typename V> V shl_lanes(V a, u32 count) { return a << (count & (sizeof(a[0]) * 8 - 1)); }
template <typename V> V shr_lanes(V a, u32 count) { return a >> (count & (sizeof(a[0]) * 8 - 1)); }
template <typename Lane> Lane average(Lane a, Lane b) { return (a + b + 1) / 2; }
inline i16 q15_multiply(i16 a, i16 b) { return saturate<i16>((a * b + 0x4000) >> 15); }

template <typename Lane> Vector<Lane> splat(Lane a) { return by_lane<Lane>([a](int) { return a; }); }
template <typename Lane> Vector<Lane> first_lane_only(Lane a) { return Vector<Lane>{a}; }
template <typename Wide, typename Narrow> Vector<Wide> widen(Vector<Narrow, 8> a) { return __builtin_convertvector(a, Vector<Wide>); }
// clang-format on

}  // namespace wasmscope::interp::numeric
