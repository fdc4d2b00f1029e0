#include "runtime/rewrite/probes.hpp"

#include "runtime/rewrite/syntax.hpp"

namespace wasmscope::rewrite {

using enum wasm::Opcode;

void Probes::begin_function(std::uint32_t index) {
  if (std::exchange(index_, index) == index) {
    out_.truncate(body_start_);
  } else {
    body_start_ = out_.begin_sized();
  }
  unlikely_.clear();
}

void Probes::end_function() {
  out_.end_sized(body_start_);
  if (unlikely_.empty()) return;
  ++hinted_functions_;
  hints_.u32(index_).u32(unlikely_.size());
  for (const std::uint32_t position : unlikely_) hints_.u32(position).u8(1).u8(0);
}

void Probes::write_hints(Writer& section) const { section.u32(hinted_functions_).bytes(hints_.view()); }

void Probes::if_unlikely() {
  unlikely_.push_back(out_.size() - body_start_);
  out_.op(if_).u8(type_code::empty);
}

void Probes::declare_locals(std::uint32_t own_count) {
  slot_ = own_count;
  node_ = own_count + 1;
  fuel_ = own_count + 2;
  out_.u8(2).u8(type_code::i32).u8(1).u8(type_code::i64);
  // These stay empty unless scratch() is called: in a baseline compiler every local makes the frame larger.
  scratch_groups_ = out_.size();
  out_.u8(0).u8(type_code::i32).u8(0).u8(type_code::i64);
}

std::uint32_t Probes::scratch(bool is_64) {
  out_[scratch_groups_] = 1;
  if (is_64) out_[scratch_groups_ + 2] = 1;
  return fuel_ + (is_64 ? 2 : 1);
}

void Probes::access(wasm::Opcode opcode, std::uint32_t offset) {
  constexpr std::uint8_t has_memory = 0x40, aligned_to_4 = 2;
  const std::uint32_t memory = linkage_.outline().memory_is_64.size();
  out_.op(opcode);
  if (memory == 0) {
    out_.u8(aligned_to_4);
  } else {
    out_.u8(aligned_to_4 | has_memory).u32(memory);
  }
  out_.u32(offset);
}

void Probes::access_timer(wasm::Opcode opcode, std::uint32_t offset) {
  constexpr std::uint8_t in_memory_aligned_to_4 = 0x42;
  out_.op(opcode).u8(in_memory_aligned_to_4).u32(linkage_.outline().memory_is_64.size() + 1).u32(offset);
}

void Probes::poll_for_caller() {
  if (!linkage_.plan().has_timer) return;
  constant(0);
  access_timer(i32_load, tick_flag);
  if_unlikely();
  node().op(i64_const).s64(tick_of_caller);
  call_hook(Hook::poll);
  out_.op(drop).op(end);
}

void Probes::clear_tick() {
  if (!linkage_.plan().has_timer) return;
  constant(0);
  constant(0);
  access_timer(i32_store, tick_flag);
}

void Probes::load_shared(std::uint32_t field) {
  shared_base();
  access(i32_load, shared(field));
}

void Probes::copy_to_shared(std::uint32_t field, std::uint32_t local) {
  shared_base().op(local_get, local);
  access(i32_store, shared(field));
}

void Probes::push_arguments(std::uint32_t function) {
  const std::uint32_t count = linkage_.outline().signature(function).param_count;
  for (std::uint32_t i = 0; i < count; ++i) out_.op(local_get, i);
}

void Probes::resolve(std::uint32_t function) {
  out_.op(local_get, slot_);
  constant(linkage_.plan().first_tag + function);
  call_hook(Hook::resolve);
}

void Probes::go_to_bracket(std::uint32_t function) {
  push_arguments(function);
  out_.op(return_call, linkage_.bracket(function));
}

void Probes::enter(std::uint32_t function) {
  const bool has_bracket = linkage_.bracket(function) != Linkage::none;
  load_shared(offset::handoff);
  out_.op(local_tee, slot_);
  shared_base();
  constant(shared(offset::no_caller));
  access(i32_store, shared(offset::handoff));

  if (!linkage_.has_frame(function)) {
    access(i32_load, offset::slot_caller);
    out_.op(has_bracket ? local_tee : local_set, node_);
    if (!has_bracket) return;
    out_.op(i32_eqz);
    if_unlikely();
    resolve(function);
    out_.op(drop);
    go_to_bracket(function);
    out_.op(end);
    return;
  }

  access(i32_load, offset::slot_callee);
  out_.op(local_tee, node_);
  access(i32_load, offset::tag);
  constant(linkage_.plan().first_tag + function);
  out_.op(i32_ne);
  if_unlikely();
  resolve(function);
  out_.op(has_bracket ? local_tee : local_set, node_);
  if (has_bracket) {
    out_.op(i32_eqz).op(if_).u8(type_code::empty);
    go_to_bracket(function);
    out_.op(end);
  }
  out_.op(end);

  poll_for_caller();
  if (linkage_.plan().mode != Mode::exact) return;
  node();
  node();
  access(i64_load, offset::calls);
  out_.op(i64_const, 1).op(i64_add);
  access(i64_store, offset::calls);
}

void Probes::load_fuel() {
  node();
  access(i64_load, offset::fuel);
  out_.op(local_set, fuel_);
}

void Probes::spend(std::int64_t instructions) {
  if (instructions != 0) out_.op(local_get, fuel_).op(i64_const).s64(instructions).op(i64_sub).op(local_set, fuel_);
}

void Probes::store_fuel(std::int64_t owed) {
  node().op(local_get, fuel_);
  if (owed != 0) out_.op(i64_const).s64(owed).op(i64_sub);
  access(i64_store, offset::fuel);
}

void Probes::poll_if_spent() {
  out_.op(local_get, fuel_);
  if (linkage_.plan().has_timer) {
    constant(0);
    access_timer(i64_load, tick_threshold);
  } else {
    out_.op(i64_const, 0);
  }
  out_.op(i64_lt_s);
  if_unlikely();
  node().op(local_get, fuel_);
  call_hook(Hook::poll);
  out_.op(local_set, fuel_).op(end);
}

void Probes::hand_off(std::uint32_t slot) {
  shared_base().op(local_get, node_);
  constant(offset::slots + slot * offset::slot_size);
  out_.op(i32_add);
  access(i32_store, shared(offset::handoff));
}

void Probes::hand_on() { copy_to_shared(offset::handoff, slot_); }

void Probes::keep_length(bool is_64) { out_.op(local_tee, scratch(is_64)); }

void Probes::spend_length(bool is_64) {
  constexpr std::uint32_t log2_bytes_per_instruction = 6;
  out_.op(local_get, fuel_).op(local_get, scratch(is_64));
  if (!is_64) out_.op(i64_extend_i32_u);
  out_.op(i64_const, log2_bytes_per_instruction).op(i64_shr_u).op(i64_sub).op(local_set, fuel_);
}

/// Calls `callee` with `function`'s arguments, and runs the cleanup whether it returns or throws. Ends the body.
template <typename Cleanup>
void Probes::call_then(std::uint32_t function, std::uint32_t callee, Cleanup cleanup) {
  constexpr std::uint8_t exnref = 0x69, catch_all_ref = 3;
  const bool uses_exnref = linkage_.uses_exnref();
  if (uses_exnref) out_.op(block).u8(exnref);
  out_.op(uses_exnref ? try_table : try_);
  linkage_.write_result_type(out_, function);
  if (uses_exnref) out_.u32(1).u8(catch_all_ref).u32(0);
  push_arguments(function);
  out_.op(call, callee);
  if (uses_exnref) {
    out_.op(end);
    cleanup();
    out_.op(return_).op(end);
    cleanup();
    out_.op(throw_ref);
  } else {
    out_.op(catch_all);
    cleanup();
    out_.op(rethrow, 0).op(end);
    cleanup();
  }
  out_.op(end);
  end_function();
}

void Probes::write_hook_caller(Hook hook) {
  begin_function(linkage_.hook(hook));
  out_.u32(0);
  clear_tick();
  out_.op(local_get, 0);
  if (hook == Hook::resolve || hook == Hook::poll) out_.op(local_get, 1);
  out_.op(global_get, linkage_.outline().imported_globals + std::to_underlying(hook));
  out_.op(extra::call_ref, linkage_.hook_type(hook)).op(end);
  end_function();
}

void Probes::write_thunk(std::uint32_t function) {
  begin_function(linkage_.probed(function));
  out_.u32(added_local_groups);
  declare_locals(linkage_.outline().signature(function).param_count);
  enter(function);
  const auto tell = [this](Hook hook) {
    node();
    call_hook(hook);
  };
  if (linkage_.plan().callees[function] == Callee::suspending) {
    tell(Hook::suspend);
    return call_then(function, function, [&] { tell(Hook::resume); });
  }

  const std::uint32_t outer = slot_;  // free from here on
  const std::uint32_t left = scratch(false);
  load_shared(offset::outside);
  out_.op(local_set, outer);
  node();
  node();
  access(i32_load, offset::untimed_imports);
  out_.op(i32_const, 1).op(i32_sub).op(local_tee, left);
  access(i32_store, offset::untimed_imports);
  out_.op(local_get, left).op(i32_const, 0).op(i32_lt_s);
  if_unlikely();
  tell(Hook::begin_import);
  out_.op(end);
  copy_to_shared(offset::outside, node_);
  copy_to_shared(offset::latest_stay, node_);
  call_then(function, function, [&] {
    copy_to_shared(offset::outside, outer);
    clear_tick();
    load_shared(offset::is_timing);
    if_unlikely();
    tell(Hook::end_import);
    out_.op(end);
  });
}

void Probes::write_bracket(std::uint32_t function) {
  begin_function(linkage_.bracket(function));
  const std::uint32_t slot = linkage_.outline().signature(function).param_count;
  out_.u32(1).u32(1).u8(type_code::i32);
  load_shared(offset::bracketed);
  out_.op(local_set, slot);
  call_then(function, linkage_.probed(function), [&] {
    out_.op(local_get, slot);
    call_hook(Hook::finish);
  });
}

}  // namespace wasmscope::rewrite
