#pragma once

#include "runtime/interp/handlers/scalar_list.hpp"

// Which handler serves each vector instruction.
namespace wasmscope::interp::handlers {

template <typename Unsigned>
constexpr void add_integer_lane_comparisons(Catalogue& list, Opcode first) {
  using namespace numeric;
  using U = Vector<Unsigned>;
  using S = Vector<std::make_signed_t<Unsigned>>;
  OpcodeSequence next{first};
  list.add_binary<eq<U>>(next());
  list.add_binary<ne<U>>(next());
  list.add_binary<lt<S>>(next());
  list.add_binary<lt<U>>(next());
  list.add_binary<gt<S>>(next());
  list.add_binary<gt<U>>(next());
  list.add_binary<le<S>>(next());
  list.add_binary<le<U>>(next());
  list.add_binary<ge<S>>(next());
  list.add_binary<ge<U>>(next());
}

template <typename Lane>
constexpr void add_lane_comparisons(Catalogue& list, Opcode first) {
  using namespace numeric;
  OpcodeSequence next{first};
  list.add_binary<eq<Vector<Lane>>>(next());
  list.add_binary<ne<Vector<Lane>>>(next());
  list.add_binary<lt<Vector<Lane>>>(next());
  list.add_binary<gt<Vector<Lane>>>(next());
  list.add_binary<le<Vector<Lane>>>(next());
  list.add_binary<ge<Vector<Lane>>>(next());
}

/// Every integer shape has these, at the same distances from its `abs`.
template <typename Unsigned>
constexpr void add_integer_lane_arithmetic(Catalogue& list, Opcode first) {
  using namespace numeric;
  using enum Opcode;
  using Signed = std::make_signed_t<Unsigned>;
  using U = Vector<Unsigned>;
  using S = Vector<Signed>;
  const auto like = [first](Opcode model) {
    return static_cast<Opcode>(std::to_underlying(first) + std::to_underlying(model) - std::to_underlying(i16x8_abs));
  };
  list.add_unary<numeric::abs<S>>(like(i16x8_abs));
  list.add_unary<neg<U>>(like(i16x8_neg));
  list.add_unary<all_true<U>>(like(i16x8_all_true));
  list.add_unary<bitmask<Signed>>(like(i16x8_bitmask));
  list.add_binary<shl_lanes<U>>(like(i16x8_shl));
  list.add_binary<shr_lanes<S>>(like(i16x8_shr_s));
  list.add_binary<shr_lanes<U>>(like(i16x8_shr_u));
  list.add_binary<add<U>>(like(i16x8_add));
  list.add_binary<sub<U>>(like(i16x8_sub));
  if constexpr (sizeof(Unsigned) > 1) list.add_binary<mul<U>>(like(i16x8_mul));
  if constexpr (sizeof(Unsigned) < 8) {
    list.add_binary<lesser<S>>(like(i16x8_min_s));
    list.add_binary<lesser<U>>(like(i16x8_min_u));
    list.add_binary<greater<S>>(like(i16x8_max_s));
    list.add_binary<greater<U>>(like(i16x8_max_u));
  }
  if constexpr (sizeof(Unsigned) < 4) {
    list.add_binary<add_saturating<S>>(like(i16x8_add_sat_s));
    list.add_binary<add_saturating<U>>(like(i16x8_add_sat_u));
    list.add_binary<sub_saturating<S>>(like(i16x8_sub_sat_s));
    list.add_binary<sub_saturating<U>>(like(i16x8_sub_sat_u));
    list.add_binary<each_pair<Unsigned, average<Unsigned>>>(like(i16x8_avgr_u));
  }
}

constexpr void add_float_lane_arithmetic(Catalogue& list) {
  using namespace numeric;
  using enum Opcode;
  list.add_unary<numeric::abs<Vector<float>>>(f32x4_abs);
  list.add_unary<neg<Vector<float>>>(f32x4_neg);
  list.add_unary<numeric::sqrt<Vector<float>>>(f32x4_sqrt);
  list.add_unary<numeric::ceil<Vector<float>>>(f32x4_ceil);
  list.add_unary<numeric::floor<Vector<float>>>(f32x4_floor);
  list.add_unary<numeric::trunc<Vector<float>>>(f32x4_trunc);
  list.add_unary<nearest<Vector<float>>>(f32x4_nearest);
  list.add_binary<add<Vector<float>>>(f32x4_add);
  list.add_binary<sub<Vector<float>>>(f32x4_sub);
  list.add_binary<mul<Vector<float>>>(f32x4_mul);
  list.add_binary<quotient<Vector<float>>>(f32x4_div);
  list.add_binary<lesser<Vector<float>>>(f32x4_pmin);
  list.add_binary<greater<Vector<float>>>(f32x4_pmax);
  list.add_binary<each_pair<float, min<float>>>(f32x4_min);
  list.add_binary<each_pair<float, max<float>>>(f32x4_max);
  list.add_unary<numeric::abs<Vector<double>>>(f64x2_abs);
  list.add_unary<neg<Vector<double>>>(f64x2_neg);
  list.add_unary<numeric::sqrt<Vector<double>>>(f64x2_sqrt);
  list.add_unary<numeric::ceil<Vector<double>>>(f64x2_ceil);
  list.add_unary<numeric::floor<Vector<double>>>(f64x2_floor);
  list.add_unary<numeric::trunc<Vector<double>>>(f64x2_trunc);
  list.add_unary<nearest<Vector<double>>>(f64x2_nearest);
  list.add_binary<add<Vector<double>>>(f64x2_add);
  list.add_binary<sub<Vector<double>>>(f64x2_sub);
  list.add_binary<mul<Vector<double>>>(f64x2_mul);
  list.add_binary<quotient<Vector<double>>>(f64x2_div);
  list.add_binary<lesser<Vector<double>>>(f64x2_pmin);
  list.add_binary<greater<Vector<double>>>(f64x2_pmax);
  list.add_binary<each_pair<double, min<double>>>(f64x2_min);
  list.add_binary<each_pair<double, max<double>>>(f64x2_max);
}

constexpr void add_lane_conversions(Catalogue& list) {
  using namespace numeric;
  using enum Opcode;
  list.add_unary<convert_lanes<i16, i8>>(i16x8_extend_low_i8x16_s);
  list.add_unary<extend_high<i16, i8>>(i16x8_extend_high_i8x16_s);
  list.add_binary<multiply_low<i16, i8>>(i16x8_extmul_low_i8x16_s);
  list.add_binary<multiply_high<i16, i8>>(i16x8_extmul_high_i8x16_s);
  list.add_unary<add_neighbours<i16, i8>>(i16x8_extadd_pairwise_i8x16_s);
  list.add_binary<narrow<i8, i16>>(i8x16_narrow_i16x8_s);
  list.add_unary<convert_lanes<u16, u8>>(i16x8_extend_low_i8x16_u);
  list.add_unary<extend_high<u16, u8>>(i16x8_extend_high_i8x16_u);
  list.add_binary<multiply_low<u16, u8>>(i16x8_extmul_low_i8x16_u);
  list.add_binary<multiply_high<u16, u8>>(i16x8_extmul_high_i8x16_u);
  list.add_unary<add_neighbours<u16, u8>>(i16x8_extadd_pairwise_i8x16_u);
  list.add_binary<narrow<u8, i16>>(i8x16_narrow_i16x8_u);
  list.add_unary<convert_lanes<i32, i16>>(i32x4_extend_low_i16x8_s);
  list.add_unary<extend_high<i32, i16>>(i32x4_extend_high_i16x8_s);
  list.add_binary<multiply_low<i32, i16>>(i32x4_extmul_low_i16x8_s);
  list.add_binary<multiply_high<i32, i16>>(i32x4_extmul_high_i16x8_s);
  list.add_unary<add_neighbours<i32, i16>>(i32x4_extadd_pairwise_i16x8_s);
  list.add_binary<narrow<i16, i32>>(i16x8_narrow_i32x4_s);
  list.add_unary<convert_lanes<u32, u16>>(i32x4_extend_low_i16x8_u);
  list.add_unary<extend_high<u32, u16>>(i32x4_extend_high_i16x8_u);
  list.add_binary<multiply_low<u32, u16>>(i32x4_extmul_low_i16x8_u);
  list.add_binary<multiply_high<u32, u16>>(i32x4_extmul_high_i16x8_u);
  list.add_unary<add_neighbours<u32, u16>>(i32x4_extadd_pairwise_i16x8_u);
  list.add_binary<narrow<u16, i32>>(i16x8_narrow_i32x4_u);
  list.add_unary<convert_lanes<i64, i32>>(i64x2_extend_low_i32x4_s);
  list.add_unary<extend_high<i64, i32>>(i64x2_extend_high_i32x4_s);
  list.add_binary<multiply_low<i64, i32>>(i64x2_extmul_low_i32x4_s);
  list.add_binary<multiply_high<i64, i32>>(i64x2_extmul_high_i32x4_s);
  list.add_unary<convert_lanes<u64, u32>>(i64x2_extend_low_i32x4_u);
  list.add_unary<extend_high<u64, u32>>(i64x2_extend_high_i32x4_u);
  list.add_binary<multiply_low<u64, u32>>(i64x2_extmul_low_i32x4_u);
  list.add_binary<multiply_high<u64, u32>>(i64x2_extmul_high_i32x4_u);
  list.add_unary<convert_lanes<i32, float, truncate_saturating<i32, float>>>(i32x4_trunc_sat_f32x4_s);
  list.add_unary<convert_lanes<i32, double, truncate_saturating<i32, double>>>(i32x4_trunc_sat_f64x2_s_zero);
  list.add_unary<convert_lanes<float, i32>>(f32x4_convert_i32x4_s);
  list.add_unary<convert_lanes<double, i32>>(f64x2_convert_low_i32x4_s);
  list.add_unary<convert_lanes<u32, float, truncate_saturating<u32, float>>>(i32x4_trunc_sat_f32x4_u);
  list.add_unary<convert_lanes<u32, double, truncate_saturating<u32, double>>>(i32x4_trunc_sat_f64x2_u_zero);
  list.add_unary<convert_lanes<float, u32>>(f32x4_convert_i32x4_u);
  list.add_unary<convert_lanes<double, u32>>(f64x2_convert_low_i32x4_u);
  list.add_unary<convert_lanes<float, double>>(f32x4_demote_f64x2_zero);
  list.add_unary<convert_lanes<double, float>>(f64x2_promote_low_f32x4);
}

constexpr void add_lane_access(Catalogue& list) {
  using namespace numeric;
  using enum Opcode;
  list.add_unary<splat<u8>>(i8x16_splat);
  list.add(i8x16_extract_lane_s, extract_lane<i8>);
  list.add(i8x16_extract_lane_u, extract_lane<u8>);
  list.add(i8x16_replace_lane, replace_lane<u8>);
  list.add_unary<splat<u16>>(i16x8_splat);
  list.add(i16x8_extract_lane_s, extract_lane<i16>);
  list.add(i16x8_extract_lane_u, extract_lane<u16>);
  list.add(i16x8_replace_lane, replace_lane<u16>);
  list.add_unary<splat<u32>>(i32x4_splat);
  list.add(i32x4_extract_lane, extract_lane<u32>);
  list.add(i32x4_replace_lane, replace_lane<u32>);
  list.add_unary<splat<u64>>(i64x2_splat);
  list.add(i64x2_extract_lane, extract_lane<u64>);
  list.add(i64x2_replace_lane, replace_lane<u64>);
  list.add_unary<splat<float>>(f32x4_splat);
  list.add(f32x4_extract_lane, extract_lane<float>);
  list.add(f32x4_replace_lane, replace_lane<u32>);
  list.add_unary<splat<double>>(f64x2_splat);
  list.add(f64x2_extract_lane, extract_lane<double>);
  list.add(f64x2_replace_lane, replace_lane<u64>);
  list.add(i8x16_shuffle, shuffle);
  list.add_binary<swizzle>(i8x16_swizzle);
}

constexpr void add_vector_memory_handlers(Catalogue& list) {
  using namespace numeric;
  using enum Opcode;
  using enum Source;
  list.add_load<convert<V128, V128>>(v128_load);
  list.add(v128_store, store<V128, V128, slot, slot>, store<V128, V128, accumulator, slot>);
  list.add_load<widen<i16, i8>>(v128_load8x8_s);
  list.add_load<widen<u16, u8>>(v128_load8x8_u);
  list.add_load<widen<i32, i16>>(v128_load16x4_s);
  list.add_load<widen<u32, u16>>(v128_load16x4_u);
  list.add_load<widen<i64, i32>>(v128_load32x2_s);
  list.add_load<widen<u64, u32>>(v128_load32x2_u);
  list.add_load<splat<u8>>(v128_load8_splat);
  list.add(v128_load8_lane, load_lane<u8>);
  list.add(v128_store8_lane, store_lane<u8>);
  list.add_load<splat<u16>>(v128_load16_splat);
  list.add(v128_load16_lane, load_lane<u16>);
  list.add(v128_store16_lane, store_lane<u16>);
  list.add_load<splat<u32>>(v128_load32_splat);
  list.add(v128_load32_lane, load_lane<u32>);
  list.add(v128_store32_lane, store_lane<u32>);
  list.add_load<splat<u64>>(v128_load64_splat);
  list.add(v128_load64_lane, load_lane<u64>);
  list.add(v128_store64_lane, store_lane<u64>);
  list.add_load<first_lane_only<u32>>(v128_load32_zero);
  list.add_load<first_lane_only<u64>>(v128_load64_zero);
}

constexpr void add_vector_handlers(Catalogue& list) {
  using namespace numeric;
  using enum Opcode;
  using enum Source;
  list.add(own::move_vector, copy<V128, slot>);
  list.add(v128_const, copy<V128, immediate>);
  list.add(own::select_vector, handlers::select<V128, slot>);
  list.add(own::global_get_vector, handlers::global_get<V128>);
  list.add(own::global_set_vector, handlers::global_set<V128, slot>);
  list.add_unary<bit_not<V128>>(v128_not);
  list.add_unary<any_true<V128>>(v128_any_true);
  list.add_binary<bit_and<V128>>(v128_and);
  list.add_binary<and_not<V128>>(v128_andnot);
  list.add_binary<bit_or<V128>>(v128_or);
  list.add_binary<bit_xor<V128>>(v128_xor);
  list.add(v128_bitselect, bitselect);
  list.add_unary<count_ones<Vector<u8>>>(i8x16_popcnt);
  list.add_binary<each_pair<i16, q15_multiply>>(i16x8_q15mulr_sat_s);
  list.add_binary<dot>(i32x4_dot_i16x8_s);
  add_integer_lane_comparisons<u8>(list, i8x16_eq);
  add_integer_lane_comparisons<u16>(list, i16x8_eq);
  add_integer_lane_comparisons<u32>(list, i32x4_eq);
  add_lane_comparisons<i64>(list, i64x2_eq);
  add_lane_comparisons<float>(list, f32x4_eq);
  add_lane_comparisons<double>(list, f64x2_eq);
  add_integer_lane_arithmetic<u8>(list, i8x16_abs);
  add_integer_lane_arithmetic<u16>(list, i16x8_abs);
  add_integer_lane_arithmetic<u32>(list, i32x4_abs);
  add_integer_lane_arithmetic<u64>(list, i64x2_abs);
  add_float_lane_arithmetic(list);
  add_lane_conversions(list);
  add_lane_access(list);
  add_vector_memory_handlers(list);
}

}  // namespace wasmscope::interp::handlers
