#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace wasmscope {

/// Values by a block's address. It allocates nothing for an entry: a native script shares its heap with the profiler,
/// and would be slowed by our blocks among its own. A change moves the values.
template <typename Value>
class AddressMap {
 public:
  /// Null if there is none.
  Value* find(std::uint64_t address) {
    Entry& entry = entries_[slot_of(address)];
    return entry.address != unused ? &entry.value : nullptr;
  }

  /// Adds a default value if there is none.
  Value& operator[](std::uint64_t address) {
    if (size_ >= entries_.size() / 4 * 3) grow();
    Entry& entry = entries_[slot_of(address)];
    if (entry.address == unused) {
      entry = {address, {}};
      size_ += address != unused ? 1 : 0;
    }
    return entry.value;
  }

  /// Returns what it removed, or a default value.
  [[gnu::always_inline]] Value take(std::uint64_t address) {
    std::size_t gap = slot_of(address);
    if (entries_[gap].address == unused) return {};
    const Value taken = entries_[gap].value;
    // Each later entry of the run moves back, unless that would put it before its first slot.
    for (std::size_t slot = (gap + 1) & mask_; entries_[slot].address != unused; slot = (slot + 1) & mask_) {
      if (((slot - first_slot(entries_[slot].address)) & mask_) < ((slot - gap) & mask_)) continue;
      entries_[std::exchange(gap, slot)] = entries_[slot];
    }
    entries_[gap].address = unused;
    --size_;
    return taken;
  }

 private:
  /// No block begins at a memory's last byte.
  static constexpr std::uint64_t unused = ~std::uint64_t{0};

  struct Entry {
    std::uint64_t address = unused;
    Value value;
  };

  [[gnu::always_inline]] std::size_t first_slot(std::uint64_t address) const {
    const std::uint64_t mixed = address * 0x9e3779b97f4a7c15;
    return static_cast<std::size_t>(((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15) >> 32) & mask_;
  }
  /// Its own, or the unused one that it would get.
  [[gnu::always_inline]] std::size_t slot_of(std::uint64_t address) const {
    std::size_t slot = first_slot(address);
    while (entries_[slot].address != address && entries_[slot].address != unused) slot = (slot + 1) & mask_;
    return slot;
  }
  [[gnu::noinline]] void grow() {
    const std::vector<Entry> before = std::exchange(entries_, std::vector<Entry>(2 * entries_.size()));
    mask_ = entries_.size() - 1;
    for (const Entry& entry : before) {
      if (entry.address != unused) entries_[slot_of(entry.address)] = entry;
    }
  }

  std::size_t mask_ = 1023;  // room enough that short-lived blocks seldom collide
  std::vector<Entry> entries_ = std::vector<Entry>(mask_ + 1);
  std::size_t size_ = 0;
};

}  // namespace wasmscope
