#include "runtime/interp/allocation_watch.hpp"

#include <algorithm>

#include "runtime/analysis/module_analysis.hpp"
#include "runtime/interp/line_tallies.hpp"
#include "runtime/interp/registers.hpp"

namespace wasmscope::interp {
namespace {

std::uint64_t read_integer(const std::byte* slot, wasm::ValType type) {
  return type == wasm::ValType::i64 ? read_bytes<std::uint64_t>(slot) : read_bytes<std::uint32_t>(slot);
}

}  // namespace

AllocationWatch::~AllocationWatch() {
  if (HeapLedger* heap = hooks_.heap()) heap->close(space());
}

void AllocationWatch::find_allocators(Instance& instance) {
  context_.watches_heap = hooks_.heap() != nullptr;
  analysis::Allocators found;
  if (context_.watches_heap) found = instance.analysis->allocators(hooks_.options()->allocators, instance.name);
  for (std::uint32_t index = 0; index < instance.functions.size(); ++index) {
    Function& function = *instance.functions[index];
    if (!function.host && function.instance != &instance) continue;
    function.allocator = context_.watches_heap ? found.by_function[index] : std::nullopt;
    function.is_allocator_wrapper = context_.watches_heap && found.is_wrapper[index];
  }
  instance.heap_traits = found.offer.traits;
  found.offer.make(hooks_);
}

void AllocationWatch::restart(std::span<Frame> frames) {
  call_.reset();
  const auto running = std::ranges::find_if(frames, [](const Frame& frame) { return !!frame.function->allocator; });
  frame_ = running == frames.end() ? nullptr : &*running;
  if (frame_ != nullptr) running->flags |= Frame::slow_return;
}

NodeId AllocationWatch::path_for_bytes(const Frame& frame) {
  // The callers of a function that Go has resumed have no Frames.
  const auto is_wrapper = [&frame](FunctionId id) {
    if (frame.function == nullptr) return false;
    const std::vector<Function*>& functions = frame.function->instance->functions;
    const std::uint32_t index = id - (frame.function->id - frame.function->index);
    return index < functions.size() && functions[index]->is_allocator_wrapper;
  };
  for (Hooks::Token depth = hooks_.depth(); depth != 0; --depth) {
    if (const CallNode& path = hooks_.node_below(depth); !is_wrapper(path.function())) return path.id;
  }
  return hooks_.current_node().id;
}

/// The first Frame, which stands for the host, has no function.
HeapSite AllocationWatch::site_in(const Frame& frame, NodeId path) const {
  const Function& function = frame.function != nullptr ? *frame.function : *context_.frame->function;
  return {space(), path, function.id, function.instance != nullptr ? function.instance->heap_traits : HeapTraits{},
          offset_for_bytes(&frame)};
}

std::uint32_t AllocationWatch::offset_for_bytes(const Frame* frame) const {
  const auto passes_bytes_on = [](const Frame& one) {
    return one.function != nullptr && ((one.flags & instrument::enter) == 0 || one.function->is_allocator_wrapper);
  };
  constexpr int most_steps = 256;  // so that an allocation under deep, excluded recursion stays cheap
  for (int step = 0; passes_bytes_on(*frame); ++step, --frame) {
    if (step == most_steps) return 0;
  }
  if (frame == context_.frame || frame->function == nullptr) return 0;
  if ((frame->flags & Frame::displaced) != 0 && frame->function->role != ScriptRole::none) return 0;
  const BodyPoint point = point_at(*frame, frame[1].return_ip);
  return point != 0 ? frame->function->code->tallies.code->graph.instruction_at(point) : 0;
}

void AllocationWatch::begin_call(Frame& frame, const std::byte* fp, NodeId caller) {
  frame.flags |= Frame::slow_return;
  frame_ = &frame;
  const Chore chore(hooks_);
  call_ = {.allocator = *frame.function->allocator, .site = site_in(*(&frame - 1), caller)};
  const std::vector<wasm::ValType>& params = frame.function->type->params;
  for (std::size_t i = 0; i < std::min(params.size(), Allocator::max_parameters); ++i) {
    call_->arguments[i] = read_integer(fp + (i * sizeof(Slot)), params[i]);
  }
}

void AllocationWatch::end_call(const Frame& frame, const std::byte* fp, const LinearMemory* memory) {
  if (&frame != frame_) return;
  frame_ = nullptr;
  if (!call_) return;
  const Chore chore(hooks_);
  const auto read_address = [memory](std::uint64_t address) -> std::uint64_t {
    const bool fits = memory != nullptr && address + sizeof(std::uint32_t) <= memory->bytes().size();
    return fits ? read_bytes<std::uint32_t>(memory->bytes().data() + address) : 0;
  };
  const std::vector<wasm::ValType>& results = frame.function->type->results;
  observer_.record(*hooks_.heap(), *call_, results.empty() ? 0 : read_integer(fp, results[0]), read_address);
}

void AllocationWatch::abandon_call(const Frame& frame) {
  if (&frame == frame_) frame_ = nullptr;
}

void AllocationWatch::note_event() {
  HeapLedger* heap = hooks_.heap();
  if (heap == nullptr || is_in_call()) return;
  const Chore chore(hooks_);
  const auto [event, block, bytes] = context_.heap_event;
  observer_.record(*heap, site_in(*context_.frame, path_for_bytes(*context_.frame)), event, block, bytes);
}

}  // namespace wasmscope::interp
