// Limits, pausing and ending.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <set>

#include "runtime/interp/ir_builder.hpp"
#include "unit/interp/harness.hpp"

namespace wasmscope::interp {

using Catch::Matchers::StartsWith;
using enum Machine::Status;

TEST_CASE("recursion runs to the depth limit, traps past it, and the Machine goes on working") {
  Harness harness(R"((module (func $down (export "run") (param i32) (result i32)
    (if (result i32) (local.get 0) (then (i32.add (call $down (i32.sub (local.get 0) (i32.const 1))) (i32.const 1)))
      (else (i32.const 0))))))");
  CHECK(harness.run({Machine::max_call_depth}) == trapped);
  CHECK_THAT(harness.machine.trap_message(), StartsWith("call stack exhausted"));
  CHECK(harness.result({Machine::max_call_depth - 1}) == Machine::max_call_depth - 1);
}

TEST_CASE("large frames exhaust the value stack with a trap") {
  std::string locals;
  for (int i = 0; i < 5000; ++i) locals += " v128";
  Harness harness(concat("(module (func $run (export \"run\") (local", locals, ") (call $run)))"));
  CHECK(harness.run() == trapped);
  CHECK_THAT(harness.machine.trap_message(), StartsWith("call stack exhausted"));
}

TEST_CASE("every kind of endless loop pauses, and can be cancelled") {
  for (const char* body : {"(loop (br 0))", "(loop (br_table 0 0 (i32.const 1)))", "(return_call $run)",
                           "(loop (try_table (catch_all 0) (throw $error)))"}) {
    INFO(body);
    Harness harness(concat("(module (tag $error) (func $run (export \"run\") ", body, "))"));
    harness.machine.begin(harness.function("run"), {});
    CHECK(harness.machine.run(harness.clock.reading_ms + 0.2) == paused);
    harness.machine.cancel();
    CHECK(harness.machine.run() == cancelled);
  }
}

TEST_CASE("a cancel ends one call, even one that has yet to begin, and the next call runs") {
  Harness harness(R"((module (func (export "run") (param i32) (loop (br_if 0 (local.get 0))))))");
  harness.machine.cancel();
  CHECK(harness.run({0}) == cancelled);
  CHECK(harness.run({0}) == returned);

  harness.machine.begin(harness.function("run"), std::array<Slot, 1>{1});
  CHECK(harness.machine.run(harness.clock.reading_ms + 0.2) == paused);
  harness.machine.cancel();
  CHECK(harness.machine.run() == cancelled);
  CHECK(harness.run({0}) == returned);
}

TEST_CASE("a sleeping import returns its result once its time has come") {
  Harness harness(R"((module (import "env" "sleep" (func $sleep (result i32)))
    (func (export "run") (result i32) (i32.add (call $sleep) (i32.const 1)))))");
  harness.on_import = [](wasm::HostCall call) {
    call.values[0] = 41;
    return wasm::Sleep{100};
  };
  CHECK(harness.run() == sleeping);
  CHECK(harness.machine.run() == sleeping);
  harness.clock.reading_ms += 100;
  CHECK(harness.machine.run() == returned);
  CHECK(static_cast<std::uint32_t>(harness.machine.results()[0]) == 42);
}

TEST_CASE("an exnref outlives any number of later exceptions, whose storage is reused") {
  Harness harness(R"((module
    (import "env" "see" (func $see (param exnref)))
    (tag $number (param i32))
    (tag $wrapper (param exnref))
    (global $kept (mut exnref) (ref.null exn))
    (func $make (param i32) (result exnref) (try_table (catch_all_ref 0) (throw $number (local.get 0))) unreachable)
    (func $wrap (param exnref) (result exnref) (try_table (catch_all_ref 0) (throw $wrapper (local.get 0))) unreachable)
    (func $unwrap (param exnref) (result exnref) (try_table (catch $wrapper 0) (throw_ref (local.get 0))) unreachable)
    (func $open (param exnref) (result i32) (try_table (catch $number 0) (throw_ref (local.get 0))) unreachable)
    (func (export "run") (result i32) (local $i i32) (local $held exnref)
      (global.set $kept (call $wrap (call $make (i32.const 100))))
      (local.set $held (call $make (i32.const 20)))
      (loop (call $see (call $make (i32.const 0)))
            (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 10000))))
      (i32.add (call $open (call $unwrap (global.get $kept))) (call $open (local.get $held))))))");
  std::set<Slot> references;
  harness.on_import = [&](wasm::HostCall call) {
    references.insert(call.values[0]);
    return wasm::Returned();
  };
  CHECK(harness.result() == 120);
  CHECK(references.size() < 200);
}

TEST_CASE("keeping too many exceptions is a trap") {
  Harness harness(R"((module (tag $link (param exnref)) (func (export "run") (local $chain exnref)
    (loop (local.set $chain (block (result exnref) (try_table (catch_all_ref 0) (throw $link (local.get $chain))) unreachable))
          (br 0)))))");
  CHECK(harness.run() == trapped);
  CHECK_THAT(harness.machine.trap_message(), StartsWith("too many exceptions"));
}

TEST_CASE("a function too large to translate is a trap") {
  std::string body;
  for (std::size_t i = 0; i < IrBuilder::max_operations; ++i) body += " i32.clz";
  Harness harness(concat("(module (func (export \"run\") (result i32) i32.const 1", body, "))"));
  CHECK(harness.run() == trapped);
  CHECK_THAT(harness.machine.trap_message(), StartsWith("function too large"));
}

TEST_CASE("a long table operation brings the next poll forward") {
  for (const char* operation : {"(table.fill (i32.const 0) (ref.null func) (i32.const 999))",
                                "(table.copy (i32.const 0) (i32.const 1) (i32.const 999))"}) {
    Harness harness(concat("(module (table 1000 funcref) (global $turns (export \"turns\") (mut i32) (i32.const 0))",
                           "(func (export \"run\") (loop ", operation,
                           "(global.set $turns (i32.add (global.get $turns) (i32.const 1))) (br 0))))"));
    harness.machine.begin(harness.function("run"), {});
    CHECK(harness.machine.run(harness.clock.reading_ms + 1) == paused);
    CHECK(std::get<Global*>(harness.instance->find_export("turns").value())->value[0] <= 20);
  }
}

TEST_CASE("an uncaught exception reports the stack that threw it") {
  Harness harness(R"((module (tag $one) (tag $other) (func $thrower (throw $one))
    (func $run (export "run") (try (do (call $thrower)) (catch $other)))))");
  CHECK(harness.run() == trapped);
  CHECK(harness.machine.trap_message() == "uncaught exception");
  CHECK(harness.recorder.describe(harness.machine.trap_stack().at(0)).name == "thrower");
}

TEST_CASE("growth past the limits on memory and tables fails without a trap") {
  CHECK(Harness(R"((module (memory 1) (func (export "run") (result i32) (memory.grow (i32.const 65535)))))").result() ==
        ~0U);
  Harness tables(R"((module (table $one 1 funcref) (table $other 1 funcref)
    (func (export "run") (param i32) (result i32) (table.grow $one (ref.null func) (local.get 0)))))");
  CHECK(tables.result({Store::max_table_elements - 1}) == ~0U);
  CHECK(tables.result({10}) == 1);
}

}  // namespace wasmscope::interp
