#pragma once

#include <vector>

#include "runtime/interp/dispatch.hpp"
#include "runtime/interp/handlers/catalogue.hpp"

namespace wasmscope::interp::handlers {

/// Two handlers run as one, with no dispatch between them. Either may itself be fused.
struct Fusion {
  HandlerId first = 0;
  HandlerId second = 0;
};

/// Fused handlers take the ids after those of the catalogue.
struct Fusions {
  std::array<Fusion, 1200> pairs{};
  std::size_t size = 0;
};

constexpr Fusions choose_fusions(const Catalogue& catalogue) {
  using Group = std::vector<HandlerId>;
  Fusions fusions;

  const auto group = [&](std::initializer_list<Opcode> opcodes, std::initializer_list<Form> forms) {
    Group ids;
    for (HandlerId id = 0; id < catalogue.size; ++id) {
      const Entry& entry = catalogue.entries[id];
      for (const Opcode opcode : opcodes) {
        if (entry.opcode == opcode && std::ranges::contains(forms, entry.form)) ids.push_back(id);
      }
    }
    return ids;
  };
  const auto fuse = [&](const Group& firsts, const Group& seconds) {
    Group ids;
    for (const HandlerId first : firsts) {
      for (const HandlerId second : seconds) {
        ids.push_back(catalogue.size + fusions.size);
        fusions.pairs.at(fusions.size++) = {first, second};
      }
    }
    return ids;
  };

  const Group move = group({own::move}, {0});
  fuse(move, move);
  return fusions;
}

}  // namespace wasmscope::interp::handlers
