#include "recorder/heap_observer.hpp"

#include <utility>

#include "base/error.hpp"

namespace wasmscope {

using Loss = HeapLedger::Loss;

void HeapObserver::record(HeapLedger& ledger, const AllocatorCall& call, std::uint64_t result,
                          const std::function<std::uint64_t(std::uint64_t)>& read_address) {
  const auto& [allocator, site, arguments] = call;
  const bool was_resizing = std::exchange(is_resizing_, false);
  const std::optional<std::uint64_t> moving = std::exchange(moving_, std::nullopt);
  switch (allocator.role) {
    case Allocator::Role::entry: break;
    case Allocator::Role::inner_part:
      if (!was_resizing) lose_to_inlining(ledger, site);
      return;
    case Allocator::Role::heap_setup:
      if (arguments[0] > Allocator::max_setup_bytes) lose_to_inlining(ledger, site);
      return;
    case Allocator::Role::sbrk:
      if (arguments[0] == 0 || is_requesting_ || ledger.loss() == Loss::everything) return;
      return ledger.lose(Loss::everything,
                         concat(name_of(site),
                                " calls sbrk outside any known allocator. If it is an allocator, name it with "
                                "--allocator (the allocators option). If malloc was inlined in it, ",
                                site.traits.advice));
    case Allocator::Role::unreadable:
      if (ledger.loss() == Loss::everything) return;
      return ledger.lose(Loss::everything,
                         concat(name_of(site), " calls a named allocator whose arguments cannot be read"));
  }

  if (site.traits.is_shared && ledger.loss() == Loss::none) {
    ledger.lose(Loss::frees, "threads share the heap, and one may free what another has allocated");
  }
  const auto old_block = allocator.block == Allocator::none ? moving : arguments[allocator.block];
  if (allocator.size == Allocator::none) return ledger.release(site.space, old_block.value_or(0));
  const std::uint64_t count = allocator.count == Allocator::none ? 1 : arguments[allocator.count];
  const std::uint64_t bytes = moving ? wanted_bytes_ : arguments[allocator.size] * count;
  std::uint64_t address = result;
  if (allocator.out != Allocator::none) address = result == 0 ? read_address(arguments[allocator.out]) : 0;
  // A resize that fails keeps its block, unless it was to nothing.
  if (old_block && (address != 0 || bytes == 0)) ledger.release(site.space, *old_block);
  if (address != 0) ledger.allocate(site.space, address, bytes, site.caller(), site.traits.advice);
}

void HeapObserver::record(HeapLedger& ledger, const HeapSite& site, HeapEvent event, std::uint64_t block,
                          std::uint64_t bytes) {
  constexpr std::uint64_t page_size = 1 << 16;
  is_resizing_ = event == HeapEvent::resize;
  // There is an allocator after all, and the growth of memory says nothing of what it hands out.
  if (event >= HeapEvent::request && !site.traits.has_allocator) return lose_to_inlining(ledger, site);
  switch (event) {
    case HeapEvent::growth:
      if (!site.traits.is_collected && !is_requesting_) ledger.grow(site.space, bytes * page_size, site.caller());
      return;
    case HeapEvent::collected_allocation:
      if (ledger.loss() == Loss::none) ledger.lose(Loss::frees, "Go's garbage collector frees blocks without a call");
      return ledger.grow(site.space, bytes, site.caller());
    case HeapEvent::object_size: asked_ = block; return;
    case HeapEvent::block_size:
      if (asked_ != block - object_header) asked_ = block;
      return;
    case HeapEvent::new_size:
      if (asked_ != block - object_header) asked_ = block;
      [[fallthrough]];
    case HeapEvent::bump:
      if (ledger.loss() == Loss::none)
        ledger.lose(Loss::frees, "AssemblyScript's stub runtime keeps no record of frees");
      if (std::exchange(is_bump_counted_, event == HeapEvent::new_size && block > bytes)) return asked_.reset();
      return ledger.grow(site.space, std::exchange(asked_, std::nullopt).value_or(0), site.caller());
    case HeapEvent::use:
      if (!asked_) return lose_to_inlining(ledger, site);
      ledger.release(site.space, block);
      return ledger.allocate(site.space, block, std::exchange(asked_, std::nullopt).value_or(0), site.caller());
    case HeapEvent::request:
      // Beside a known allocator, this one may only be sharing out a block of that.
      is_requesting_ = site.traits.has_inlined_malloc;
      wanted_bytes_ = bytes;
      return;
    case HeapEvent::grant:
      if (std::exchange(is_requesting_, false)) {
        ledger.allocate(site.space, block, wanted_bytes_, site.caller(), site.traits.advice);
      }
      return;
    case HeapEvent::free: return ledger.release(site.space, block);
    case HeapEvent::resize: return ledger.resize(site.space, block, wanted_bytes_ = bytes, site.caller());
    case HeapEvent::move: moving_ = ledger.undo_resize(site.space); return;
    case HeapEvent::change:
      // Any other word in memory may be read and written in the same way.
      if (ledger.has(site.space, block)) lose_to_inlining(ledger, site);
      return;
  }
}

void HeapObserver::lose_to_inlining(HeapLedger& ledger, const HeapSite& site) const {
  if (ledger.loss() == Loss::everything) return;
  ledger.lose(Loss::everything,
              site.traits.has_names
                  ? concat(name_of(site),
                           " holds an allocator's code, which an optimiser has inlined or changed. To keep it whole, ",
                           site.traits.advice)
                  : concat(name_of(site),
                           " is part of an allocator, but no function with an allocator's name calls it: give the "
                           "module its names"));
}

std::string HeapObserver::name_of(const HeapSite& site) const {
  const FunctionInfo function = recorder_.describe(site.function);
  return function.module.empty() ? "the host" : concat("\"", function.name, "\" in ", function.module);
}

}  // namespace wasmscope
