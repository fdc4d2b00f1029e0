#include "runtime/interp/initializers.hpp"

#include <algorithm>

#include "runtime/interp/store.hpp"
#include "runtime/interp/trap.hpp"
#include "runtime/wasm/instruction.hpp"

namespace wasmscope::interp {
namespace {

template <typename Item>
void write_segment(std::span<const Item> content, std::span<Item> to, Slot offset, TrapCode failure,
                   std::size_t index) {
  const auto start = static_cast<std::uint32_t>(offset);
  if (std::uint64_t{start} + content.size() > to.size()) {
    const bool is_data = failure == TrapCode::memory_out_of_bounds;
    throw SegmentError(describe(failure), is_data ? ": data" : ": element", " segment ", index, " puts ",
                       content.size(), is_data ? " bytes" : " elements", " at offset ", start, ", but there are only ",
                       to.size());
  }
  std::ranges::copy(content, to.begin() + start);
}

}  // namespace

std::array<Slot, 2> evaluate_constant(const Instance& instance, wasm::ByteRange expression) {
  using enum wasm::Opcode;
  std::vector<std::array<Slot, 2>> stack;
  const auto combine = [&stack](auto operation) {
    const Slot second = stack.back()[0];
    stack.pop_back();
    stack.back()[0] = operation(stack.back()[0], second);
  };
  for (wasm::Reader reader(instance.module->bytes, expression);;) {
    const wasm::Instruction instruction = wasm::read_instruction(reader);
    switch (instruction.opcode) {
      case end: return stack.back();
      case global_get: stack.push_back(instance.globals[instruction.index]->value); break;
      case ref_null: stack.push_back({}); break;
      case ref_func: stack.push_back({to_reference(instance.functions[instruction.index])}); break;
      case i32_add:
      case i64_add: combine(std::plus()); break;
      case i32_sub:
      case i64_sub: combine(std::minus()); break;
      case i32_mul:
      case i64_mul: combine(std::multiplies()); break;
      default: stack.push_back({instruction.bits, instruction.high_bits});
    }
  }
}

void apply_segments(Instance& instance) {
  using enum wasm::SegmentMode;
  const wasm::Module& module = *instance.module;
  // All are in place before the first write, which may publish a function that uses a later one.
  for (const wasm::ElementSegment& segment : module.elements) {
    std::vector<Slot>& items = instance.elements.emplace_back();
    if (segment.mode == declared) continue;
    for (const std::uint32_t function : segment.functions) items.push_back(to_reference(instance.functions[function]));
    for (const wasm::ByteRange item : segment.expressions) items.push_back(evaluate_constant(instance, item)[0]);
  }
  for (const wasm::DataSegment& segment : module.data) instance.data.push_back(module.view(segment.content));

  for (std::size_t index = 0; index < module.elements.size(); ++index) {
    const wasm::ElementSegment& segment = module.elements[index];
    if (segment.mode != active) continue;
    write_segment<Slot>(std::exchange(instance.elements[index], {}), instance.tables[segment.table]->elements,
                        evaluate_constant(instance, segment.offset)[0], TrapCode::table_out_of_bounds, index);
  }
  for (std::size_t index = 0; index < module.data.size(); ++index) {
    const wasm::DataSegment& segment = module.data[index];
    if (segment.mode != active) continue;
    write_segment(std::exchange(instance.data[index], {}), instance.memory->bytes(),
                  evaluate_constant(instance, segment.offset)[0], TrapCode::memory_out_of_bounds, index);
  }
}

}  // namespace wasmscope::interp
