#include "runtime/interp/exceptions.hpp"

namespace wasmscope::interp {

Slot ExceptionPool::create(const Tag& tag, std::span<const Slot> payload, std::span<const Slot> stack) {
  if (unused_.empty() || held_bytes_ > 2 * max_live_bytes) collect(stack);
  const std::size_t index = unused_.back();
  unused_.pop_back();
  exceptions_[index].tag = &tag;
  exceptions_[index].payload.assign(payload.begin(), payload.end());
  held_bytes_ += exceptions_[index].bytes();
  return first_reference + index;
}

void ExceptionPool::collect(std::span<const Slot> stack) {
  std::vector<bool> reached(exceptions_.size());
  std::vector<std::span<const Slot>> to_scan{stack};
  for (const Global& global : store_.globals()) to_scan.emplace_back(global.value);
  for (const Table& table : store_.tables()) {
    if (table.type.element == wasm::ValType::exnref) to_scan.emplace_back(table.elements);
  }

  std::size_t scanned = 0;
  while (!to_scan.empty()) {
    const std::span<const Slot> slots = to_scan.back();
    to_scan.pop_back();
    scanned += slots.size() + 1;
    for (const Slot slot : slots) {
      const Slot index = slot - first_reference;
      if (index >= reached.size() || reached[index]) continue;
      reached[index] = true;
      to_scan.emplace_back(exceptions_[index].payload);
    }
  }

  unused_.clear();
  held_bytes_ = 0;
  for (std::size_t index = 0; index < reached.size(); ++index) {
    if (reached[index]) {
      held_bytes_ += exceptions_[index].bytes();
    } else {
      exceptions_[index] = {};
      unused_.push_back(index);
    }
  }
  if (held_bytes_ > max_live_bytes)
    throw Error("too many exceptions are kept: more than ", max_live_bytes >> 20, " MiB of them");
  // Room in proportion to the scan keeps the cost of a throw constant.
  while (unused_.size() < 64 + scanned / 16) {
    unused_.push_back(exceptions_.size());
    exceptions_.emplace_back();
  }
}

}  // namespace wasmscope::interp
