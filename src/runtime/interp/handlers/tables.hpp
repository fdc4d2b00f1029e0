#pragma once

#include <algorithm>

#include "runtime/interp/handlers/memory.hpp"

namespace wasmscope::interp::handlers {

WASMSCOPE_INLINE Table& table_operand(Registers& r) { return *r.context->instance->tables[r.operand()]; }

/// It counts as one instruction however long it takes, so the work budget alone would let a loop of them run on.
WASMSCOPE_INLINE Step finish_bulk(Registers& r, u32 elements) {
  if (elements > 64) r.context->hooks.request_poll();
  return Step::next;
}

WASMSCOPE_INLINE Step table_get(Registers& r) {
  const SlotOffset result = r.operand();
  const auto index = r.get<u32>();
  const Table& table = table_operand(r);
  if (index >= table.elements.size()) return r.trap(TrapCode::table_out_of_bounds);
  return r.set(result, table.elements[index]);
}

WASMSCOPE_INLINE Step table_set(Registers& r) {
  const auto index = r.get<u32>();
  const auto value = r.get<Slot>();
  Table& table = table_operand(r);
  if (index >= table.elements.size()) return r.trap(TrapCode::table_out_of_bounds);
  table.elements[index] = value;
  return Step::next;
}

WASMSCOPE_INLINE Step table_size(Registers& r) {
  const SlotOffset result = r.operand();
  return r.set(result, static_cast<u32>(table_operand(r).elements.size()));
}

WASMSCOPE_INLINE Step table_grow(Registers& r) {
  const SlotOffset result = r.operand();
  const auto value = r.get<Slot>();
  const auto added = r.get<u32>();
  Table& table = table_operand(r);
  const u32 before = table.elements.size();
  return r.set(result, table.grow(added, value) ? before : ~u32{0});
}

WASMSCOPE_INLINE Step table_fill(Registers& r) {
  const Transfer<Slot> transfer(r);
  Table& table = table_operand(r);
  if (!transfer.fits(transfer.to, table.elements.size())) return r.trap(TrapCode::table_out_of_bounds);
  std::fill_n(table.elements.begin() + transfer.to, transfer.size, transfer.from);
  return finish_bulk(r, transfer.size);
}

WASMSCOPE_INLINE Step copy_to_table(Registers& r, Transfer<> transfer, Table& table, std::span<const Slot> source) {
  if (!transfer.fits(transfer.to, table.elements.size()) || !transfer.fits(transfer.from, source.size())) {
    return r.trap(TrapCode::table_out_of_bounds);
  }
  if (transfer.size != 0)
    std::memmove(&table.elements[transfer.to], &source[transfer.from], transfer.size * sizeof(Slot));
  return finish_bulk(r, transfer.size);
}

WASMSCOPE_INLINE Step table_copy(Registers& r) {
  const Transfer transfer(r);
  Table& to = table_operand(r);
  return copy_to_table(r, transfer, to, table_operand(r).elements);
}

WASMSCOPE_INLINE Step table_init(Registers& r) {
  const Transfer transfer(r);
  const std::vector<Slot>& segment = r.context->instance->elements[r.operand()];
  return copy_to_table(r, transfer, table_operand(r), segment);
}

WASMSCOPE_INLINE Step elem_drop(Registers& r) {
  r.context->instance->elements[r.operand()].clear();
  return Step::next;
}

}  // namespace wasmscope::interp::handlers
