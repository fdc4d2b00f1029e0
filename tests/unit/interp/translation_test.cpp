// The operations that the translator emits, so that a lost optimisation fails a test.
#include <catch2/catch_test_macros.hpp>

#include "runtime/interp/dispatch.hpp"
#include "runtime/interp/encoder.hpp"
#include "runtime/interp/translator.hpp"
#include "unit/interp/harness.hpp"

namespace wasmscope::interp {
namespace {

std::string with_body(std::string_view body) {
  return concat("(module (memory 1) (func $callee (param i32 i32))",
                "(func (export \"run\") (param $a i32) (param $b i32) (result i32) ", body, "))");
}

std::string operations(std::string_view body) {
  const Harness harness(with_body(body));
  const std::map<Opcode, std::string_view> own_names{
      {own::move, "move"}, {own::label, "label"}, {own::return_value, "return"}};
  std::string text;
  for (const ir::Op& op : translate(harness.function("run")).ops) {
    text += concat(text.empty() ? "" : " ",
                   own_names.contains(op.opcode) ? own_names.at(op.opcode) : wasm::info(op.opcode).name,
                   (op.form & form::second_immediate) != 0 ? "#" : "", (op.form & form::branch_if) != 0 ? "?" : "",
                   (op.form & form::branch_unless) != 0 ? "!" : "");
  }
  return text;
}

}  // namespace

TEST_CASE("locals and constants need no operation of their own") {
  CHECK(operations("(local.set $a (i32.mul (local.get $a) (local.get $b))) (local.get $a)") == "i32.mul return");
  CHECK(operations("(i32.mul (i32.const 3) (local.tee $b (i32.xor (local.get $a) (i32.const 1))))") ==
        "i32.xor# i32.mul# return");
  CHECK(operations("(i32.store (i32.const 8) (i32.const 1)) (i32.load (i32.const 8))") == "i32.store# i32.load return");
  CHECK(operations("(i32.wrap_i64 (i64.reinterpret_f64 (f64.load (local.get $a))))") == "f64.load return");
}

TEST_CASE("a test and its branch are one operation") {
  const auto branch_on = [](std::string_view condition) {
    return operations(concat("(if ", condition, " (then unreachable)) (local.get $a)"));
  };
  CHECK(branch_on("(i32.lt_u (local.get $a) (local.get $b))") == "i32.ge_u? unreachable label return");
  CHECK(branch_on("(i32.eqz (i32.and (local.get $a) (i32.const 4)))") == "i32.and#? unreachable label return");
  CHECK(branch_on("(i32.eqz (i32.eqz (local.get $a)))") == "i32.eq#? unreachable label return");
  CHECK(branch_on("(f32.lt (f32.load (local.get $a)) (f32.const 1))") == "f32.load f32.lt#! unreachable label return");
}

TEST_CASE("dead code, and labels that nothing jumps to, are left out") {
  CHECK(operations("(block (block (return (local.get $a)) (drop (i32.load (i32.const 0))))) (i32.const 1)") ==
        "return");
}

TEST_CASE("a call's arguments are moved by the call's own handler") {
  const Harness harness(with_body("(call $callee (i32.add (local.get $a) (i32.const 16)) (i32.const 7)) unreachable"));
  const HandlerId move = find_handler(own::move, 0).value();
  const HandlerId fused = find_fusion(find_fusion(move, move).value(), find_handler(Opcode::call, 0).value()).value();
  CHECK(read_bytes<HandlerCode>(encode(translate(harness.function("run"))).words.data()) == handler_code(fused));
}

TEST_CASE("a local that was read keeps its old value on the stack") {
  const auto result = [](std::string_view body) { return Harness(with_body(body)).result({5, 1}); };
  CHECK(result("local.get $a  local.get $a i32.const 1 i32.add local.set $a  local.get $a i32.mul") == 30);
  CHECK(result("local.get $a  (if (local.get $b) (then (local.set $a (i32.const 9))))  local.get $a i32.add") == 14);

  std::string deep;
  for (int i = 0; i < 40; ++i) deep = concat("local.get $a ", deep, " i32.add");
  CHECK(result(deep.replace(deep.find(" i32.add"), 0, "(local.tee $a (i32.const 0))")) == 200);
}

TEST_CASE("the high half of an i32's slot never shows") {
  CHECK(Harness(
            with_body(
                "(i32.wrap_i64 (i64.shr_u (i64.extend_i32_u (i32.sub (local.get $a) (i32.const 6))) (i64.const 32)))"))
            .result({5, 0}) == 0);
  CHECK(Harness(with_body("(i32.load (i32.add (local.get $a) (i32.const 1)))")).result({0xffff'ffff, 0}) == 0);
}

TEST_CASE("every instruction with a fixed type has a handler, or is folded away") {
  using enum Opcode;
  for (std::size_t code = 0; code < wasm::opcode_limit; ++code) {
    const auto opcode = static_cast<Opcode>(code);
    const bool folded = std::ranges::contains(
        std::array{nop, i32_const, f32_const, f64_const, ref_func, i32_eqz, i64_eqz, i32_wrap_i64, i32_reinterpret_f32,
                   i64_reinterpret_f64, f32_reinterpret_i32, f64_reinterpret_i64},
        opcode);
    INFO(wasm::info(opcode).name);
    if (wasm::info(opcode).has_signature) CHECK(find_handler(opcode, 0).has_value() != folded);
  }
}

}  // namespace wasmscope::interp
