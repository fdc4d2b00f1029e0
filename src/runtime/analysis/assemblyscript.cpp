#include "runtime/analysis/assemblyscript.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "runtime/analysis/value_flow.hpp"

namespace wasmscope::analysis {
namespace {

using enum wasm::Opcode;

constexpr std::string_view library_folder = "~lib/";
constexpr std::uint32_t largest_block = (1 << 30) - 4;
constexpr std::uint32_t largest_object = largest_block - HeapObserver::object_header;

/// Before a block is marked as used, its size less the one wanted is tested for being enough to split off.
const Operation* header_load_for_split(const ValueFlow& flow, const Operation& test) {
  constexpr std::int32_t smallest_block = 16, without_flags = -4;
  if ((test.opcode != i32_ge_u && test.opcode != i32_lt_u) || test.second != number(smallest_block)) return nullptr;
  // A constant size has become an addend.
  const Operation* difference = flow.source_of(test.first, i32_sub);
  if (difference == nullptr && test.first.addend == 0) return nullptr;
  const Operation* size = flow.source_of(difference != nullptr ? difference->first : Value{test.first.base}, i32_and);
  return size != nullptr && size->second == number(without_flags) ? flow.source_of(size->first, i32_load) : nullptr;
}

/// The stub runtime tests whether a block is its last, from the size in the word before it, and doubles one that moves.
bool is_stub_block_size(const ValueFlow& flow, Value size) {
  const Operation* load = flow.source_of(size, i32_load);
  bool is_doubled = false, finds_end = false;
  for (const Operation& operation : load != nullptr ? std::span(flow.operations()) : std::span<const Operation>()) {
    if (operation.first != size && operation.second != size) continue;
    const Value other = operation.first == size ? operation.second : operation.first;
    is_doubled |= operation.opcode == i32_shl && other == number(1);
    finds_end |= operation.opcode == i32_add && other == load->first + 4;
  }
  return is_doubled && finds_end;
}

/// The functions that it calls, if it puts a block on a free list or takes one off: it returns nothing, and finds the
/// list from the highest bit of a size that is capped at the largest block's.
std::optional<std::vector<std::uint32_t>> callees_if_listing(const wasm::Module& module, std::uint32_t function) {
  static constexpr std::array<std::uint8_t, 6> largest_block_const = {0x41, 0xfc, 0xff, 0xff, 0xff, 0x03};
  const wasm::FuncType& type = module.function_type(function);
  if (!type.results.empty() || type.params.empty() || type.params.size() > 2 ||
      type.params.back() != wasm::ValType::i32 ||
      !std::ranges::contains_subrange(module.view(module.functions[function].body), largest_block_const)) {
    return std::nullopt;
  }
  std::vector<std::uint32_t> callees;
  bool takes_highest_bit = false;
  CodeReader code(module, function);
  while (const std::optional<wasm::Instruction> instruction = code.next()) {
    takes_highest_bit |= instruction->opcode == i32_clz;
    if (instruction->opcode == call) callees.push_back(instruction->index);
  }
  return takes_highest_bit ? std::optional(callees) : std::nullopt;
}

/// Just two functions do that, and `insertBlock` calls the other for each of a block's two neighbours.
std::optional<std::uint32_t> find_insert_block(const wasm::Module& module) {
  std::vector<std::pair<std::uint32_t, std::vector<std::uint32_t>>> listing;
  for (std::uint32_t function = module.imported_functions; function < module.functions.size(); ++function) {
    if (auto callees = callees_if_listing(module, function)) listing.emplace_back(function, std::move(*callees));
  }
  for (std::size_t one = 0; listing.size() == 2 && one < 2; ++one) {
    if (std::ranges::count(listing[one].second, listing[1 - one].first) == 2) return listing[one].first;
  }
  return std::nullopt;
}

}  // namespace

std::optional<AssemblyScriptHeap> AssemblyScriptHeap::find(const wasm::Module& module,
                                                           const wasm::FunctionNames& names) {
  AssemblyScriptHeap heap(module);
  for (std::uint32_t function = 0; function < names.size(); ++function) {
    const std::string_view name = names.given(function);
    heap.has_names_ |= name.starts_with(library_folder);
    const std::vector<wasm::ValType>& params = module.function_type(function).params;
    if (std::ranges::count(params, wasm::ValType::i32) != std::ssize(params)) continue;
    if (name == "~lib/rt/tlsf/insertBlock" && !params.empty()) heap.insert_block_ = function;
    if (name == "~lib/rt/tlsf/prepareBlock" && params.size() == 3) heap.prepare_block_ = function;
    if (name == "~lib/rt/stub/__realloc") heap.stub_resize_ = function;
  }
  if (heap.has_names_) return heap;
  if (!names.has_name_section()) heap.insert_block_ = find_insert_block(module);
  const bool is_whole = heap.insert_block_ && heap.has_event(HeapEvent::block_size) && heap.has_event(HeapEvent::use);
  if (!is_whole) return std::nullopt;
  heap.find_nameless_library();
  return heap;
}

/// That is `__new` with all that it calls, what else marks a block as used, and `ArrayBuffer`'s constructor. A function
/// that takes no size is the program's own, with those inlined.
void AssemblyScriptHeap::find_nameless_library() {
  std::vector<std::uint32_t> pending;
  is_nameless_library_.resize(module_.functions.size());
  std::vector<bool> is_called(module_.functions.size());
  const std::vector<bool> is_exported = module_.exported_functions();
  for (std::uint32_t function = module_.imported_functions; function < module_.functions.size(); ++function) {
    const auto& [params, results] = module_.function_type(function);
    if (params.empty()) continue;
    const bool may_construct = params.size() == 1 && results.size() == 1 && !is_exported[function];
    for (const Watchpoint& watchpoint : watchpoints(function)) {
      if (watchpoint.event == HeapEvent::use || may_construct) is_nameless_library_[function] = true;
      if (watchpoint.event == HeapEvent::object_size) pending.push_back(function);
    }
  }
  while (!pending.empty()) {
    const std::uint32_t function = pending.back();
    pending.pop_back();
    if (function < module_.imported_functions || function >= is_called.size() || is_called[function]) continue;
    is_called[function] = is_nameless_library_[function] = true;
    CodeReader code(module_, function);
    while (const std::optional<wasm::Instruction> instruction = code.next()) {
      if (instruction->opcode == call) pending.push_back(instruction->index);
    }
  }
}

bool AssemblyScriptHeap::is_of_library(std::uint32_t function, std::string_view name) const {
  return has_names_ ? name.starts_with(library_folder) : is_nameless_library_[function];
}

bool AssemblyScriptHeap::has_allocator() const { return insert_block_ || has_event(HeapEvent::block_size); }

bool AssemblyScriptHeap::has_event(HeapEvent event) const {
  for (std::uint32_t function = module_.imported_functions; function < module_.functions.size(); ++function) {
    if (std::ranges::contains(watchpoints(function), event, &Watchpoint::event)) return true;
  }
  return false;
}

std::vector<Watchpoint> AssemblyScriptHeap::watchpoints(std::uint32_t function) const {
  CodeReader code(module_, function);
  if (function == insert_block_) {
    const auto last = static_cast<std::uint32_t>(module_.function_type(function).params.size() - 1);
    return {{.offset = code.offset(), .event = HeapEvent::free, .block = expression({local_get, last})}};
  }
  if (function == prepare_block_) {
    return {{.offset = code.offset(), .event = HeapEvent::use, .block = expression({local_get, 1})}};
  }
  std::vector<Watchpoint> found;
  bool inserts = false;
  for (;;) {
    const std::uint32_t offset = code.offset();
    const std::optional<wasm::Instruction> instruction = code.next();
    if (!instruction) break;
    inserts |= instruction->opcode == call && instruction->index == insert_block_;
    // The stub runtime sees whether the memory must grow for each block.
    if (instruction->opcode == memory_size && !insert_block_)
      found.push_back({.offset = offset, .event = HeapEvent::bump});
    if (instruction->opcode != i32_const) continue;
    const auto limit = static_cast<std::uint32_t>(instruction->bits);
    if (limit == largest_object && (code.peek({i32_gt_u}) || code.peek({i32_ge_u}))) {
      found.push_back({.offset = offset, .event = HeapEvent::object_size, .block = {}});
    } else if (limit == largest_block && code.peek({i32_gt_u})) {
      found.push_back({.offset = offset, .event = HeapEvent::block_size, .block = {}});
    }
  }
  if (!insert_block_) watch_stub_resizes(function, found);
  if (!inserts || prepare_block_) return found;
  const ValueFlow flow(module_, function);
  for (const Operation& operation : flow.operations()) {
    const Operation* load = header_load_for_split(flow, operation);
    if (load == nullptr) continue;
    found.insert(std::ranges::upper_bound(found, load->offset, {}, &Watchpoint::offset),
                 {.offset = load->offset, .event = HeapEvent::use, .block = {}, .to_block = load->index});
  }
  return found;
}

/// At the test of whether the new size fits. With one caller, `__realloc` is inlined, and with more it is not.
void AssemblyScriptHeap::watch_stub_resizes(std::uint32_t function, std::vector<Watchpoint>& found) const {
  if (stub_resize_ && function != stub_resize_) return;
  const ValueFlow flow(module_, function);
  for (const Operation& test : flow.operations()) {
    if (test.opcode != i32_gt_u && test.opcode != i32_lt_u) continue;
    const auto [wanted, present] =
        test.opcode == i32_gt_u ? std::pair(test.first, test.second) : std::pair(test.second, test.first);
    if (!stub_resize_ && !is_stub_block_size(flow, present)) continue;
    const ValueFlow before(module_, function, test.offset);
    Watchpoint watchpoint{.offset = test.offset,
                          .event = HeapEvent::new_size,
                          .value = before.expression_for(present),
                          .block = before.expression_for(wanted)};
    // This use of no size makes the bytes absent.
    if (watchpoint.value.is_empty() || watchpoint.block.is_empty())
      watchpoint = {.offset = test.offset, .event = HeapEvent::use};
    found.insert(std::ranges::upper_bound(found, test.offset, {}, &Watchpoint::offset), watchpoint);
    return;
  }
}

}  // namespace wasmscope::analysis
