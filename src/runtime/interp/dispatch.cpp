#include "runtime/interp/dispatch.hpp"

#include <utility>

#include "runtime/interp/handlers/fusions.hpp"
#include "runtime/interp/handlers/vector_list.hpp"

namespace wasmscope::interp {
namespace {

[[maybe_unused]] constexpr std::size_t outlined_count = [] {
  handlers::Catalogue list;
  handlers::add_outlined_handlers(list);
  return list.size;
}();

constexpr handlers::Catalogue catalogue = [] {
  handlers::Catalogue list;
  handlers::add_outlined_handlers(list);
  handlers::add_scalar_handlers(list);
  handlers::add_vector_handlers(list);
  return list;
}();

constexpr handlers::Fusions fusions = handlers::choose_fusions(catalogue);
constexpr std::size_t handler_count = catalogue.size + fusions.size;

template <std::size_t Id>
WASMSCOPE_INLINE Step run_handler(Registers& r) {
  if constexpr (Id < catalogue.size) {
    constexpr handlers::Body body = catalogue.entries[Id].body;
    return body(r);
  } else {
    constexpr handlers::Fusion fusion = fusions.pairs[Id - catalogue.size];
    const Step step = run_handler<fusion.first>(r);
    return step == Step::next ? run_handler<fusion.second>(r) : step;
  }
}

template <std::size_t Count>
constexpr auto for_each_id(auto make) {
  return [&]<std::size_t... Ids>(std::index_sequence<Ids...>) {
    return std::array<decltype(make.template operator()<0>()), Count> { make.template operator()<Ids>()... };
  }(std::make_index_sequence<Count>());
}

}  // namespace

std::optional<HandlerId> find_handler(Opcode opcode, Form form) {
  struct Key {
    Opcode opcode;
    Form form;
  };
  // Only the keys are kept: a reference to the bodies would emit an out-of-line copy of each.
  static constexpr auto keys = [] {
    std::array<Key, catalogue.size> list{};
    for (std::size_t id = 0; id < list.size(); ++id)
      list[id] = {catalogue.entries[id].opcode, catalogue.entries[id].form};
    return list;
  }();
  static constexpr auto first_ids = catalogue.first_ids;
  for (HandlerId id = first_ids[std::to_underlying(opcode)]; id < keys.size() && keys[id].opcode == opcode; ++id) {
    if (keys[id].form == form) return id;
  }
  return std::nullopt;
}

std::optional<HandlerId> find_fusion(HandlerId first, HandlerId second) {
  struct Key {
    std::uint32_t pair;
    HandlerId fused;
  };
  static constexpr auto pair_of = [](std::uint32_t one, std::uint32_t other) { return one << 16 | other; };
  static constexpr auto keys = [] {
    std::array<Key, fusions.size> list{};
    for (std::size_t i = 0; i < list.size(); ++i) {
      list[i] = {pair_of(fusions.pairs[i].first, fusions.pairs[i].second), static_cast<HandlerId>(catalogue.size + i)};
    }
    std::ranges::sort(list, {}, &Key::pair);
    return list;
  }();
  const auto found = std::ranges::lower_bound(keys, pair_of(first, second), {}, &Key::pair);
  if (found == keys.end() || found->pair != pair_of(first, second)) return std::nullopt;
  return found->fused;
}

#ifdef __EMSCRIPTEN__

namespace {

#define WASMSCOPE_CASE(id)                                                                      \
  case id:                                                                                      \
    if constexpr (outlined_count <= (id) && (id) < handler_count) {                             \
      if (run_handler<std::min<std::size_t>(id, handler_count - 1)>(r) != Step::exit) continue; \
      saved = r;                                                                                \
      return false;                                                                             \
    }                                                                                           \
    break;
#define WASMSCOPE_CASES_4(id) WASMSCOPE_CASE(id) WASMSCOPE_CASE(id + 1) WASMSCOPE_CASE(id + 2) WASMSCOPE_CASE(id + 3)
#define WASMSCOPE_CASES_16(id) \
  WASMSCOPE_CASES_4(id) WASMSCOPE_CASES_4(id + 4) WASMSCOPE_CASES_4(id + 8) WASMSCOPE_CASES_4(id + 12)
#define WASMSCOPE_CASES_64(id) \
  WASMSCOPE_CASES_16(id) WASMSCOPE_CASES_16(id + 16) WASMSCOPE_CASES_16(id + 32) WASMSCOPE_CASES_16(id + 48)
#define WASMSCOPE_CASES_256(id) \
  WASMSCOPE_CASES_64(id) WASMSCOPE_CASES_64(id + 64) WASMSCOPE_CASES_64(id + 128) WASMSCOPE_CASES_64(id + 192)
#define WASMSCOPE_CASES_1024(id) \
  WASMSCOPE_CASES_256(id) WASMSCOPE_CASES_256(id + 256) WASMSCOPE_CASES_256(id + 512) WASMSCOPE_CASES_256(id + 768)

/// Holds no call, around which the browser would spill the registers. Returns true at an outlined handler.
[[gnu::noinline]] bool run_inlined_handlers(Registers& saved) {
  static_assert(handler_count <= 2048);
  Registers r = saved;
  for (;;) {
    switch (r.operand()) {
      WASMSCOPE_CASES_1024(0)
      WASMSCOPE_CASES_1024(1024)
      default: break;
    }
    saved = r;
    return true;
  }
}

}  // namespace

HandlerCode handler_code(HandlerId handler) { return handler; }

void dispatch(Registers& registers) noexcept {
  static constexpr auto outlined = for_each_id<outlined_count>([]<std::size_t Id> { return &run_handler<Id>; });
  while (run_inlined_handlers(registers) && outlined[registers.ip[-1]](registers) != Step::exit) {
  }
}

#else

namespace {

#define WASMSCOPE_THREADED_PARAMS \
  const Word *ip, std::byte *fp, std::uint8_t *memory, Context *context, Work count, Slot integer, float f32, double f64
#define WASMSCOPE_THREADED_ARGS(r) (r).ip, (r).fp, (r).memory, (r).context, (r).count, (r).integer, (r).f32, (r).f64

thread_local Registers* saved_registers = nullptr;

[[clang::preserve_none, gnu::noinline]] void save_registers(WASMSCOPE_THREADED_PARAMS) {
  *saved_registers = {ip, fp, memory, context, count, integer, f32, f64};
}

using Threaded = decltype(&save_registers);

template <std::size_t Id>
[[clang::preserve_none, gnu::aligned(32)]] void threaded(WASMSCOPE_THREADED_PARAMS) {
  Registers r{ip + sizeof(Threaded) / sizeof(Word), fp, memory, context, count, integer, f32, f64};
  if (run_handler<Id>(r) == Step::exit) [[unlikely]] {
    [[clang::musttail]] return save_registers(WASMSCOPE_THREADED_ARGS(r));
  }
  [[clang::musttail]] return read_bytes<Threaded>(r.ip)(WASMSCOPE_THREADED_ARGS(r));
}

}  // namespace

HandlerCode handler_code(HandlerId handler) {
  static constexpr auto addresses = for_each_id<handler_count>([]<std::size_t Id> -> Threaded { return threaded<Id>; });
  return std::bit_cast<HandlerCode>(addresses[handler]);
}

void dispatch(Registers& registers) noexcept {
  saved_registers = &registers;
  read_bytes<Threaded>(registers.ip)(WASMSCOPE_THREADED_ARGS(registers));
}

#endif

}  // namespace wasmscope::interp
