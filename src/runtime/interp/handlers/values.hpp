#pragma once

#include <tuple>

#include "runtime/interp/handlers/simd.hpp"
#include "runtime/interp/registers.hpp"

// A handler reads its operands in this order: the result's slot, its sources, its immediates, its jump.
namespace wasmscope::interp::handlers {

using numeric::u32;
using numeric::u64;
using numeric::u8;
using V128 = Vector<u64>;

template <typename Result, typename... Params>
std::tuple<Params...> params_of(Result (*)(Params...));

template <auto Compute, std::size_t Index>
using Param = std::tuple_element_t<Index, decltype(params_of(Compute))>;

template <typename T>
WASMSCOPE_INLINE Step finish(Registers& r, SlotOffset result, T value) {
  return r.set(result, value);
}

template <typename T>
WASMSCOPE_INLINE Step finish(Registers& r, SlotOffset result, numeric::Checked<T> value) {
  if (!value) [[unlikely]] {
    return r.trap(value.error());
  }
  return r.set(result, *value);
}

template <auto Compute, Source First>
WASMSCOPE_INLINE Step unary(Registers& r) {
  const SlotOffset result = r.operand();
  return finish(r, result, Compute(r.get<Param<Compute, 0>, First>()));
}

template <auto Compute, Source First, Source Second>
WASMSCOPE_INLINE auto compute_binary(Registers& r) {
  const auto first = r.get<Param<Compute, 0>, First>();
  return Compute(first, r.get<Param<Compute, 1>, Second>());
}

template <auto Compute, Source First, Source Second>
WASMSCOPE_INLINE Step binary(Registers& r) {
  const SlotOffset result = r.operand();
  return finish(r, result, compute_binary<Compute, First, Second>(r));
}

/// A copy, a small constant (the source is the zero slot) and the addition of one are all this handler, which keeps
/// the number of fused handlers down. Carries into the high half of an i32's slot do no harm.
template <Source From>
WASMSCOPE_INLINE Step move(Registers& r) {
  const SlotOffset result = r.operand();
  const auto value = r.get<u64, From>();
  return r.set(result, value + r.operand<std::int32_t>());
}

template <typename T, Source From>
WASMSCOPE_INLINE Step copy(Registers& r) {
  const SlotOffset result = r.operand();
  return r.set(result, r.get<T, From>());
}

WASMSCOPE_INLINE Step move_range(Registers& r) {
  const SlotOffset to = r.operand();
  const SlotOffset from = r.operand();
  std::memmove(r.fp + to, r.fp + from, r.operand());
  return Step::next;
}

/// The condition is the first source, since it is the one most often just computed.
template <typename T, Source Condition>
WASMSCOPE_INLINE Step select(Registers& r) {
  const SlotOffset result = r.operand();
  const bool condition = r.get<u32, Condition>() != 0;
  const T if_true = r.get<T>();
  const T if_false = r.get<T>();
  return r.set(result, __builtin_unpredictable(condition) ? if_true : if_false);
}

template <typename T>
WASMSCOPE_INLINE Step global_get(Registers& r) {
  const SlotOffset result = r.operand();
  return r.set(result, read_bytes<T>(r.operand<const Slot*>()));
}

template <typename T, Source From>
WASMSCOPE_INLINE Step global_set(Registers& r) {
  const T value = r.get<T, From>();
  write_bytes(r.operand<Slot*>(), value);
  return Step::next;
}

WASMSCOPE_INLINE Step bitselect(Registers& r) {
  const SlotOffset result = r.operand();
  const auto ones = r.get<V128>();
  const auto zeros = r.get<V128>();
  const auto mask = r.get<V128>();
  return r.set(result, (ones & mask) | (zeros & ~mask));
}

WASMSCOPE_INLINE Step shuffle(Registers& r) {
  const SlotOffset result = r.operand();
  const auto first = r.get<Vector<u8>>();
  const auto second = r.get<Vector<u8>>();
  const auto lanes = r.operand<Vector<u8>>();
  return r.set(result, numeric::swizzle(first, lanes) | numeric::swizzle(second, lanes - 16));
}

template <typename Lane>
WASMSCOPE_INLINE Step extract_lane(Registers& r) {
  const SlotOffset result = r.operand();
  const std::byte* vector = r.fp + r.operand();
  return r.set(result, read_bytes<Lane>(vector + r.operand() * sizeof(Lane)));
}

/// A blend in registers: writing the lane to memory would stall the next read of the whole vector.
template <typename Lane>
WASMSCOPE_INLINE Vector<Lane> with_lane(Vector<Lane> vector, Word lane, Lane value) {
  const Vector<Lane> indices = numeric::by_lane<Lane>([](int i) { return i; });
  return indices == static_cast<Lane>(lane) ? numeric::splat(value) : vector;
}

template <typename Lane>
WASMSCOPE_INLINE Step replace_lane(Registers& r) {
  const SlotOffset result = r.operand();
  const auto vector = r.get<Vector<Lane>>();
  const auto value = r.get<Lane>();
  return r.set(result, with_lane(vector, r.operand(), value));
}

}  // namespace wasmscope::interp::handlers
