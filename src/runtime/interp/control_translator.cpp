#include "runtime/interp/control_translator.hpp"

#include <map>

#include "runtime/interp/dispatch.hpp"

namespace wasmscope::interp {
namespace {

bool is_one_scalar(std::span<const wasm::ValType> types) { return slot_bytes(types) == sizeof(Slot); }

bool tests_for_zero(const ir::Op& op) {
  return op.opcode == Opcode::i32_eq && op.form == form::second_immediate && op.constant == 0;
}

}  // namespace

ControlTranslator::ControlTranslator(const Function& function, ir::Body& body, IrBuilder& builder)
    : instance_(*function.instance), module_(*instance_.module), body_(body), builder_(builder) {
  blocks_.push_back({.results = function.type->results, .base = builder.home_of_top(0), .label = builder.new_label()});
}

bool ControlTranslator::translate(const wasm::Instruction& instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  const std::uint32_t index = instruction.index;
  if (!reachable_ && skip_unreachable(opcode)) return true;
  switch (opcode) {
    case block: open(opcode, instruction.block); break;
    case loop: builder_.bind(open(opcode, instruction.block).label); break;
    case if_: open_if(instruction.block); break;
    case else_: open_else(); break;
    case try_:
    case try_table: open_try(instruction); break;
    case catch_: open_catch(instance_.tags[index]); break;
    case catch_all: open_catch(nullptr); break;
    case delegate:
      body_.regions[blocks_.back().own_region].next = blocks_[blocks_.size() - 2 - index].region;
      close();
      break;
    case end: close(); break;
    case br:
      jump(target(index));
      reachable_ = false;
      break;
    case br_if: branch_if(target(index)); break;
    case br_table: branch_table(instruction); break;
    case return_:
      emit_return();
      reachable_ = false;
      break;
    case unreachable:
      builder_.emit({.opcode = unreachable});
      reachable_ = false;
      break;
    case Opcode::call:
    case return_call:
      this->call(ir::Op{.opcode = opcode}.immediate(instance_.functions[index]), module_.function_type(index));
      break;
    case Opcode::call_indirect:
    case return_call_indirect: this->call_indirect(instruction); break;
    case throw_: {
      const Tag* tag = instance_.tags[index];
      builder_.settle(tag->type->params.size());
      emit_throw(builder_.home_of_top(tag->type->params.size()), tag);
      break;
    }
    case throw_ref: emit_throw(builder_.place(builder_.pop()).slot, nullptr); break;
    case rethrow: emit_throw(blocks_[blocks_.size() - 1 - index].base, nullptr); break;
    default: return false;
  }
  return true;
}

bool ControlTranslator::skip_unreachable(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case block:
    case loop:
    case if_:
    case try_:
    case try_table: ++skipped_blocks_; return true;
    case else_:
    case catch_:
    case catch_all: return skipped_blocks_ > 0;
    case end:
    case delegate:
      if (skipped_blocks_ == 0) return false;
      --skipped_blocks_;
      return true;
    default: return true;
  }
}

ControlTranslator::Block& ControlTranslator::open(Opcode opcode, wasm::BlockType type) {
  builder_.settle_all();
  const Types params = wasm::block_params(module_, type);
  return blocks_.emplace_back(Block{.opcode = opcode,
                                    .params = params,
                                    .results = wasm::block_results(module_, type),
                                    .height = builder_.height() - params.size(),
                                    .base = builder_.home_of_top(params.size()),
                                    .label = builder_.new_label(),
                                    .region = builder_.region});
}

void ControlTranslator::open_if(wasm::BlockType type) {
  const ir::Op branch = pop_condition(false);
  const ir::Label else_label = builder_.new_label();
  open(Opcode::if_, type).else_label = else_label;
  builder_.emit_jump(branch, {&else_label, 1});
}

void ControlTranslator::open_try(const wasm::Instruction& instruction) {
  TryRegion region{.next = builder_.region};
  wasm::Reader clauses(module_.bytes, instruction.list);
  while (!clauses.at_end()) {
    const wasm::CatchClause clause = wasm::read_catch_clause(clauses);
    Block& block = target(clause.label);
    block.is_target = true;
    CatchTarget& handler = region.catches.emplace_back(CatchTarget{.payload = block.base, .target = block.label});
    if (clause.tag) handler.tag = instance_.tags[*clause.tag];
    if (clause.with_ref) handler.reference = block.base + (clause.tag ? slot_bytes(handler.tag->type->params) : 0);
  }
  Block& block = open(instruction.opcode, instruction.block);
  builder_.region = block.region = block.own_region = body_.regions.size();
  body_.regions.push_back(std::move(region));
}

void ControlTranslator::next_arm(Opcode opcode, ir::Label start) {
  Block& block = blocks_.back();
  if (reachable_) jump(block);
  block.opcode = opcode;
  builder_.truncate(block.height);
  builder_.bind(start);
  reachable_ = true;
}

void ControlTranslator::open_else() {
  Block& block = blocks_.back();
  next_arm(Opcode::else_, *std::exchange(block.else_label, std::nullopt));
  builder_.push_at_home(block.params);
}

void ControlTranslator::open_catch(const Tag* tag) {
  Block& block = blocks_.back();
  const ir::Label start = builder_.new_label();
  next_arm(Opcode::catch_, start);
  builder_.region = block.region = blocks_[blocks_.size() - 2].region;
  builder_.push_at_home(wasm::list_of(wasm::ValType::exnref));
  body_.regions[block.own_region].catches.push_back(
      {.tag = tag, .payload = builder_.home_of_top(0), .reference = block.base, .target = start});
  if (tag != nullptr) builder_.push_at_home(tag->type->params);
}

void ControlTranslator::close() {
  const Block& block = blocks_.back();
  const bool paths_meet = block.else_label || (block.is_target && block.opcode != Opcode::loop);
  if (paths_meet || !reachable_ || block.opcode == Opcode::catch_) {
    if (reachable_) builder_.copy_top(block.results.size(), block.base);
    builder_.truncate(block.height);
    if (block.else_label) builder_.bind(*block.else_label);
    if (block.is_target && block.opcode != Opcode::loop) builder_.bind(block.label);
    builder_.push_at_home(block.results);
  }
  reachable_ = reachable_ || paths_meet;
  if (blocks_.size() == 1) {
    if (reachable_) emit_return();
    return;
  }
  blocks_.pop_back();
  builder_.region = blocks_.back().region;
}

ControlTranslator::Block& ControlTranslator::target(std::uint32_t depth) { return blocks_[blocks_.size() - 1 - depth]; }

/// Returns a branch that has yet to be emitted. It takes over the test that computed the condition, where it can.
ir::Op ControlTranslator::pop_condition(bool jump_if) {
  Operand condition = builder_.pop();
  const ir::Op* test = builder_.producer(condition);
  while (test != nullptr && tests_for_zero(*test)) {
    condition.slot = builder_.take_last().sources[0].slot;
    jump_if = !jump_if;
    test = builder_.producer(condition);
  }
  ir::Op branch{.opcode = Opcode::i32_ne, .form = form::second_immediate};
  if (test != nullptr && find_handler(test->opcode, test->form | form::branch_if)) {
    branch = builder_.take_last();
    branch.result.reset();
  } else {
    branch.source(builder_.place(condition)).source({.type = wasm::ValType::i32});
  }
  const std::optional<Opcode> reversed = jump_if ? std::nullopt : opposite(branch.opcode);
  branch.opcode = reversed.value_or(branch.opcode);
  branch.form |= jump_if || reversed ? form::branch_if : form::branch_unless;
  return branch;
}

void ControlTranslator::jump(Block& block) {
  if (&block == &blocks_.front()) return emit_return();
  block.is_target = true;
  builder_.copy_top(block.arity(), block.base);
  builder_.emit_jump({.opcode = Opcode::br}, {&block.label, 1});
}

void ControlTranslator::branch_if(Block& block) {
  // The values lie beneath the condition, and once settled they are in place if nothing else is in the block.
  const bool in_place = block.arity() == 0 || builder_.height() - 1 - block.arity() == block.height;
  const ir::Op branch = pop_condition(in_place);
  builder_.settle(block.arity());
  if (in_place) {
    block.is_target = true;
    builder_.emit_jump(branch, {&block.label, 1});
    return;
  }
  const ir::Label not_taken = builder_.new_label();
  builder_.emit_jump(branch, {&not_taken, 1});
  jump(block);
  builder_.bind(not_taken);
}

void ControlTranslator::branch_table(const wasm::Instruction& instruction) {
  const ir::Place index = builder_.place(builder_.pop());
  const std::size_t arity = target(instruction.second_index).arity();
  builder_.settle(arity);

  std::vector<ir::Label> labels;
  std::map<std::uint32_t, ir::Label> detours;  // by depth, for targets whose values have to move
  wasm::Reader depths(module_.bytes, instruction.list);
  for (std::uint32_t i = 0; i <= instruction.index; ++i) {
    const std::uint32_t depth = i < instruction.index ? depths.u32() : instruction.second_index;
    Block& block = target(depth);
    if (arity == 0 || builder_.home_of_top(arity) == block.base) {
      block.is_target = true;
      labels.push_back(block.label);
    } else {
      if (!detours.contains(depth)) detours[depth] = builder_.new_label();
      labels.push_back(detours[depth]);
    }
  }
  builder_.emit_jump(ir::Op{.opcode = Opcode::br_table}.source(index).immediate(instruction.index), labels);
  for (const auto& [depth, label] : detours) {
    builder_.bind(label);
    jump(target(depth));
  }
  reachable_ = false;
}

/// Leaves the operand stack as it was, so that it can stand on one arm of a branch.
void ControlTranslator::emit_return() {
  const Types results = blocks_.front().results;
  ir::Op op{.opcode = Opcode::return_};
  if (is_one_scalar(results)) {
    op.opcode = own::return_value;
    op.source(builder_.untyped_place(builder_.top()));
  } else {
    builder_.settle(results.size());
    builder_.copy_top(results.size(), 0);
  }
  builder_.emit(op.immediate(builder_.position));
}

void ControlTranslator::call(ir::Op op, const wasm::FuncType& type) {
  const std::size_t count = type.params.size();
  builder_.settle(count);
  if (op.opcode == Opcode::return_call || op.opcode == Opcode::return_call_indirect) {
    builder_.copy_top(count, 0);
    builder_.emit(op.immediate(builder_.position));
    reachable_ = false;
    return;
  }
  const SlotOffset frame = builder_.home_of_top(count);
  if (is_one_scalar(type.results)) op.returned = frame;
  builder_.emit(op.immediate(frame).immediate(builder_.position));
  builder_.truncate(builder_.height() - count);
  builder_.push_at_home(type.results);
}

void ControlTranslator::call_indirect(const wasm::Instruction& instruction) {
  // A tail call's arguments overwrite the locals, where the index might be.
  if (instruction.opcode == Opcode::return_call_indirect) builder_.settle(1);
  ir::Op op{.opcode = instruction.opcode};
  op.source(builder_.place(builder_.pop()));
  op.immediate(instance_.tables[instruction.second_index]).immediate(instance_.type_ids[instruction.index]);
  call(op, module_.types[instruction.index]);
}

void ControlTranslator::emit_throw(SlotOffset slot, const Tag* tag) {
  builder_.emit({.opcode = Opcode::throw_}).immediate(slot).immediate(tag);
  reachable_ = false;
}

}  // namespace wasmscope::interp
