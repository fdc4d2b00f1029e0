#pragma once

#include <span>
#include <vector>

#include "runtime/interp/store.hpp"

namespace wasmscope::interp {

struct Exception {
  const Tag* tag = nullptr;
  std::vector<Slot> payload;

  std::size_t bytes() const { return 64 + payload.size() * sizeof(Slot); }
};

/// The exceptions behind exnref values. Slots carry no types, so those in use are found by a conservative scan.
class ExceptionPool {
 public:
  explicit ExceptionPool(const Store& store) : store_(store) {}

  static constexpr std::size_t max_live_bytes = 64 << 20;

  /// Returns the new exception's exnref. `stack` covers every live frame, and the payload.
  /// Throws Error when those still in use hold more than max_live_bytes.
  Slot create(const Tag& tag, std::span<const Slot> payload, std::span<const Slot> stack);
  const Exception& operator[](Slot reference) const { return exceptions_[reference - first_reference]; }

 private:
  /// Unlike any small number or pointer, so that the scan seldom keeps garbage.
  static constexpr Slot first_reference = 0xE7CE'9710'0000'0000;

  void collect(std::span<const Slot> stack);

  const Store& store_;
  std::vector<Exception> exceptions_;
  std::vector<std::size_t> unused_;
  std::size_t held_bytes_ = 0;  // by those not in unused_
};

}  // namespace wasmscope::interp
