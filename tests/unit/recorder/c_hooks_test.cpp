#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

#include "capi/tracker.hpp"
#include "unit/recorder/bytes_by_path.hpp"
#include "unit/recorder/simulation.hpp"

namespace wasmscope::simulation {
namespace {

/// An interpreter that calls the C hooks, on a fake clock.
struct Embedder {
  explicit Embedder(Trigger trigger = Trigger::none) : world({}, trigger) { bind_hooks_to(&world.recorder); }
  ~Embedder() { bind_hooks_to(nullptr); }

  static wasmscope_function script(const char* name) { return wasmscope_register(name, "a.toy", 1, WASMSCOPE_SCRIPT); }
  static wasmscope_token enter(const char* name) { return wasmscope_enter(script(name)); }
  static void call(const char* name) { wasmscope_leave(enter(name)); }

  void loop(double ms) {
    for (long turns = std::lround(ms / 0.002); turns > 0; --turns) {
      world.pass(0.002);
      wasmscope_poll(200);
    }
  }
  void call_builtin(wasmscope_function builtin, double ms) {
    const Scope scope(builtin);
    world.pass(ms);
  }

  World world;
  Recorder& recorder = world.recorder;
};

struct EmbedderWithTimer : Embedder {
  EmbedderWithTimer() : Embedder(Trigger::external_timer) {}
};

TEST_CASE_METHOD(Embedder, "C hooks: tokens outlast profiles, which see the calls under way") {
  const wasmscope_token outer = enter("outer");
  const wasmscope_token hidden = enter("hidden");
  recorder.start({.exclude = {"hidden"}});
  CHECK(wasmscope_flags(script("hidden")) == 0);
  CHECK(wasmscope_flags(script("inner")) == WASMSCOPE_SHOWN);
  const wasmscope_token inner = enter("inner");
  loop(5);
  const Profile first = recorder.stop();
  CHECK(counts_of(first) == CountsByPath{{"outer;inner", {1, 0}}});
  CHECK(near(self_ms_of(first)["inner"], 5));

  recorder.start({});
  call("a");
  wasmscope_leave(inner);
  call("b");
  wasmscope_leave(hidden);
  wasmscope_leave(outer);
  call("c");
  CHECK(counts_of(recorder.stop()) ==
        CountsByPath{{"outer;hidden;inner;a", {1, 0}}, {"outer;hidden;b", {1, 0}}, {"c", {1, 0}}});
}

TEST_CASE("C hooks: the overhead that an interpreter reports is taken out by the counts") {
  for (const Trigger trigger : {Trigger::none, Trigger::external_timer}) {
    Embedder embedder(trigger);
    embedder.recorder.start({});
    const wasmscope_token main = Embedder::enter("main");
    for (int turn = 0; turn < 10; ++turn) {
      const wasmscope_token calling = Embedder::enter("calling");
      for (int call = 0; call < 5; ++call) {
        embedder.loop(10);
        const Scope callee(Embedder::script("callee"));
        embedder.loop(10);
      }
      wasmscope_leave(calling);
      const Scope looping(Embedder::script("looping"));
      embedder.loop(50);
    }
    wasmscope_leave(main);
    wasmscope_set_overhead(Embedder::script("callee"), 10e6, 0);
    wasmscope_set_overhead(Embedder::script("looping"), 0, 4);  // of 10 ns
    wasmscope_set_overhead(Embedder::script("calling"), std::nan(""), -1);
    wasmscope_set_overhead(12345, 1, 1);
    const Profile profile = embedder.recorder.stop();
    auto self_ms = self_ms_of(profile);
    INFO(spelled(self_ms));
    CHECK(near(checked_total_ms(profile), 1500 - 500 - 200, 1));
    CHECK(near(self_ms["callee"], 300, 20));
    CHECK(near(self_ms["calling"], 200, 20));
    CHECK(near(self_ms["looping"], 300, 20));
  }
}

TEST_CASE("C hooks: the cost of catching blocks is taken out of the calls that ran, in either mode") {
  for (const auto& [trigger, mode] : {std::pair(Trigger::none, Mode::exact),
                                      {Trigger::external_timer, Mode::exact},
                                      {Trigger::external_timer, Mode::sample}}) {
    Embedder embedder(trigger);
    embedder.recorder.start({.mode = mode, .memory = true});
    const wasmscope_token main = Embedder::enter("main");
    for (const std::string name : {"still", "allocates", "frees", "looks"}) {
      const Scope call(Embedder::script(name.c_str()));
      for (std::uintptr_t block = 1; block <= 10'000; ++block) {
        const void* const address = std::bit_cast<const void*>(block);
        if (name == "allocates") wasmscope_allocate(WASMSCOPE_MAIN_HEAP, address, 8);
        if (name == "frees") wasmscope_free(WASMSCOPE_MAIN_HEAP, address);
        if (name == "looks") wasmscope_memory_steps(30);
        embedder.loop(0.01);
      }
      wasmscope_set_memory_overhead(Embedder::script(name.c_str()), 4000, 200);
    }
    wasmscope_rehearse(1);
    wasmscope_allocate(WASMSCOPE_MAIN_HEAP, &embedder, 1000);
    wasmscope_rehearse(0);
    wasmscope_leave(main);
    const Profile profile = embedder.recorder.stop();
    auto self_ms = self_ms_of(profile);
    INFO(spelled(self_ms));
    CHECK(near(self_ms["still"], 100, 3));
    CHECK(near(self_ms["allocates"], 60, 3));
    CHECK(near(self_ms["frees"], 60, 3));
    CHECK(near(self_ms["looks"], 40, 3));
    CHECK(bytes_by_path(profile) == BytesByPath{{"main;allocates", {80'000, 0}}});
  }
}

TEST_CASE_METHOD(EmbedderWithTimer, "C hooks: overhead is taken out of paths that each run for less than a sample") {
  recorder.start({});
  const wasmscope_token main = enter("main");
  for (int index = 0; index < 4000; ++index) {
    const wasmscope_function brief = script(std::to_string(index).c_str());
    const Scope call(brief);
    loop(0.05);
    wasmscope_set_overhead(brief, 0, 6);  // of 10 ns
  }
  enter("long");
  loop(200);
  wasmscope_leave(main);
  const Profile profile = recorder.stop();
  CHECK(near(self_ms_of(profile)["long"], 200, 2));
  CHECK(near(checked_total_ms(profile), 200 + 80, 4));
}

TEST_CASE("C hooks: a function's overhead is not taken out of others") {
  const auto others_ms = [](double step_ns) {
    EmbedderWithTimer embedder;
    embedder.recorder.start({});
    for (int index = 0; index < 2000; ++index) {
      const wasmscope_function brief = Embedder::script(std::to_string(index).c_str());
      const Scope call(brief);
      embedder.loop(0.11);
      wasmscope_set_overhead(brief, 0, 0.1);  // of 10 ns
      const Scope inner(Embedder::script("overrated"));
      embedder.loop(0.1);
    }
    wasmscope_set_overhead(Embedder::script("overrated"), 0, step_ns);
    const Profile profile = embedder.recorder.stop();
    return checked_total_ms(profile) - self_ms_of(profile)["overrated"];
  };
  CHECK(others_ms(0) > 150);
  CHECK(near(others_ms(50), others_ms(0), 1));
}

TEST_CASE("C hooks: the overhead of a call that has no frame is taken out of its caller") {
  for (const Trigger trigger : {Trigger::none, Trigger::external_timer}) {
    Embedder embedder(trigger);
    embedder.recorder.start({.exclude = {"excluded"}});
    const wasmscope_function unlisted = wasmscope_register("", "", 0, WASMSCOPE_UNLISTED);
    const wasmscope_token main = Embedder::enter("main");
    for (int turn = 0; turn < 2000; ++turn) {
      const Scope call(turn % 2 == 0 ? unlisted : Embedder::script("excluded"));
      embedder.loop(0.1);
    }
    wasmscope_leave(main);
    wasmscope_set_overhead(unlisted, 20e3, 0);
    wasmscope_set_overhead(Embedder::script("excluded"), 50e3, 0);
    CHECK(near(self_ms_of(embedder.recorder.stop())["main"], 200 - 20 - 50, 3));
  }
}

TEST_CASE("C hooks: own work is left out") {
  for (const Trigger trigger : {Trigger::none, Trigger::external_timer}) {
    Embedder embedder(trigger);
    embedder.recorder.start({});
    const wasmscope_token main = Embedder::enter("main");
    for (int turn = 0; turn < 4000; ++turn) {
      embedder.loop(0.03);
      CHECK(wasmscope_begin_own_work() == 0);
      embedder.world.pass(0.07);
      wasmscope_end_own_work();
    }
    wasmscope_leave(main);
    CHECK(near(self_ms_of(embedder.recorder.stop())["main"], 120, 15));
  }
}

TEST_CASE_METHOD(Embedder, "C hooks: an overhead that is too high erases no function") {
  recorder.start({});
  const wasmscope_token main = enter("main");
  loop(10);
  enter("callee");
  loop(10);
  wasmscope_leave(main);
  wasmscope_set_overhead(script("callee"), 1e9, 0);
  auto self_ms = self_ms_of(recorder.stop());
  CHECK(near(self_ms["main"], 1, 0.01));
  CHECK(near(self_ms["callee"], 1, 0.01));
}

TEST_CASE_METHOD(Embedder, "C hooks: skipped frames close at a resume, a leave or the end of a scope") {
  recorder.start({});
  const wasmscope_token main = enter("main");
  enter("skipped");
  wasmscope_resume(main);
  try {
    const Scope scope(script("thrower"));
    enter("skipped");
    throw std::runtime_error("");
  } catch (const std::runtime_error&) {
    call("handler");
  }
  CHECK(counts_of(recorder.stop()) == CountsByPath{{"main", {1, 0}},
                                                   {"main;skipped", {1, 0}},
                                                   {"main;thrower", {1, 0}},
                                                   {"main;thrower;skipped", {1, 0}},
                                                   {"main;handler", {1, 0}}});
}

TEST_CASE_METHOD(Embedder, "C hooks: ids and tokens that were never handed out change nothing") {
  recorder.start({});
  const wasmscope_token main = enter("main");
  wasmscope_leave(wasmscope_enter(0));
  wasmscope_leave(wasmscope_enter(12345));
  for (const wasmscope_token bad : {wasmscope_token{0}, main + 7, ~wasmscope_token{0}}) wasmscope_leave(bad);
  wasmscope_stack_switch(99);
  wasmscope_stack_destroy(WASMSCOPE_MAIN_STACK);
  call("next");
  CHECK(counts_of(recorder.stop()) == CountsByPath{{"main", {1, 0}}, {"main;next", {1, 0}}});
}

TEST_CASE_METHOD(Embedder, "C hooks: coroutines keep their own calls, time and spans") {
  const wasmscope_token main = enter("main");
  const wasmscope_stack early = wasmscope_stack_create();
  wasmscope_stack_switch(early);
  enter("early");
  wasmscope_resume(main);

  recorder.start({.trace = {"late"}, .spans = &world});
  const wasmscope_stack late = wasmscope_stack_create();
  wasmscope_stack_switch(late);
  enter("late");
  for (int turn = 0; turn < 20; ++turn) {
    loop(6);
    call("tick");
    CHECK(wasmscope_stack_switch(early) == late);
    loop(3);
    call("tock");
    wasmscope_stack_switch(late);
  }
  wasmscope_stack_destroy(late);
  call("end");
  const Profile profile = recorder.stop();
  CHECK(counts_of(profile) ==
        CountsByPath{{"late", {1, 0}}, {"late;tick", {20, 0}}, {"early;tock", {20, 0}}, {"main;end", {1, 0}}});
  CHECK(near(checked_total_ms(profile), 180));
  CHECK(near(self_ms_of(profile)["late"], 120, 10));
  check_nesting(world.spans);
  double traced_ms = 0;
  for (const Span& span : world.spans) {
    if (recorder.describe(span.function).name == "late") traced_ms += span.end_ms - span.start_ms;
  }
  CHECK(near(traced_ms, 120, 0.2));
}

TEST_CASE_METHOD(Embedder, "C hooks: time outside every call, or in a pause, is idle") {
  recorder.start({.spans = &world});
  world.pass(100);
  const wasmscope_token main = enter("main");
  loop(5);
  wasmscope_pause();
  world.pass(100);
  wasmscope_resume(main);
  loop(5);
  world.pass(100);
  wasmscope_pause_late();
  wasmscope_leave(main);
  world.pass(100);
  CHECK(near(checked_total_ms(recorder.stop()), 10, 0.3));
  check_nesting(world.spans);
}

TEST_CASE_METHOD(Embedder, "C hooks: a slow builtin gets its time among many quick ones") {
  const wasmscope_function slow = wasmscope_register("slow", nullptr, 0, WASMSCOPE_BUILTIN);
  const wasmscope_function quick = wasmscope_register("quick", nullptr, 0, WASMSCOPE_BUILTIN);
  recorder.start({});
  enter("main");
  for (int turn = 0; turn < 50; ++turn) {
    call_builtin(slow, turn % 5 == 0 ? 4 : 0);
    for (int call = 0; call < 2000; ++call) call_builtin(quick, 0.0001);
    loop(1);
  }
  const Profile profile = recorder.stop();
  CHECK(near(self_ms_of(profile)["slow"], 40, 0.5));
  CHECK(counts_of(profile)["main;quick"] == Counts{100'000, 0});
}

TEST_CASE_METHOD(Embedder, "C hooks: a quick builtin that turns slow is not charged to the next function") {
  const wasmscope_function sort = wasmscope_register("sort", nullptr, 0, WASMSCOPE_BUILTIN);
  recorder.start({});
  enter("main");
  for (int call = 0; call < 20'000; ++call) call_builtin(sort, 0.0001);
  for (int turn = 0; turn < 2; ++turn) {
    call_builtin(sort, 300);
    const Scope next(script("next"));
    loop(10);
  }
  const Profile profile = recorder.stop();
  CHECK(near(self_ms_of(profile)["next"], 20, 3));
  CHECK(near(self_ms_of(profile)["(unattributed time)"] + self_ms_of(profile)["sort"], 602, 3));
  CHECK(self_ms_of(profile)["sort"] > 300);
  CHECK(self_ms_of(profile)["main"] < 1);
  CHECK(warns_of(profile, "(unattributed time)"));
}

TEST_CASE_METHOD(Embedder, "C hooks: a builtin is timed when its argument is unusually large") {
  const wasmscope_function sort = wasmscope_register("sort", nullptr, 0, WASMSCOPE_BUILTIN);
  const auto call_sort = [&](std::uint32_t size, double ms) {
    const wasmscope_token call = wasmscope_enter_sized(sort, size);
    world.pass(ms);
    wasmscope_leave(call);
  };
  recorder.start({});
  enter("main");
  for (int turn = 0; turn < 20; ++turn) {
    for (int call = 0; call < 20'000; ++call) call_sort(1000, 0.00001);
    call_sort(100'000, 5);
    const Scope next(script("next"));
    loop(5);
  }
  const Profile profile = recorder.stop();
  CHECK(near(self_ms_of(profile)["sort"], 104, 5));
  CHECK(near(self_ms_of(profile)["next"], 100, 5));
}

TEST_CASE_METHOD(Embedder, "C hooks: a short stall has the builtins timed again") {
  const wasmscope_function read = wasmscope_register("read", nullptr, 0, WASMSCOPE_BUILTIN);
  recorder.start({});
  enter("main");
  for (int call = 0; call < 50'000; ++call) call_builtin(read, 0.00001);
  for (int turn = 0; turn < 40; ++turn) {
    call_builtin(read, 5);
    const Scope next(script("next"));
    loop(5);
  }
  CHECK(near(self_ms_of(recorder.stop())["read"], 195, 6));
}

TEST_CASE_METHOD(EmbedderWithTimer, "C hooks: a builtin gets its time between and after its callbacks") {
  const wasmscope_function scan = wasmscope_register("scan", nullptr, 0, WASMSCOPE_BUILTIN);
  const wasmscope_function sort = wasmscope_register("sort", nullptr, 0, WASMSCOPE_BUILTIN);
  const wasmscope_function key = script("key");
  const auto call_back = [&](wasmscope_function builtin, int times, double between_ms, double after_ms) {
    const Scope scope(builtin);
    for (int turn = 0; turn < times; ++turn) {
      call_builtin(key, 0.00002);
      world.pass(between_ms);
    }
    world.pass(after_ms);
  };
  recorder.start({});
  enter("main");
  for (int turn = 0; turn < 20; ++turn) {
    call_back(scan, 10, 0.5, 0);
    call_back(sort, 10'000, 0, 5);
    const Scope next(script("next"));
    loop(5);
  }
  const Profile profile = recorder.stop();
  auto self_ms = self_ms_of(profile);
  INFO(spelled(self_ms));
  for (const char* name : {"scan", "sort", "next"}) CHECK(near(self_ms[name], 100, 8));
}

TEST_CASE_METHOD(Embedder, "C hooks: bytes go to the call that is not a builtin's, in both modes") {
  const wasmscope_function copy = wasmscope_register("copy", nullptr, 0, WASMSCOPE_BUILTIN);
  const std::array<char, 4> blocks{};
  wasmscope_allocate(WASMSCOPE_MAIN_HEAP, &blocks[3], 1);
  for (const Mode mode : {Mode::exact, Mode::sample}) {
    recorder.start({.mode = mode, .memory = true});
    CHECK(wasmscope_wants_memory() == 1);
    wasmscope_allocate(WASMSCOPE_MAIN_HEAP, &blocks[2], 7);
    const wasmscope_token main = enter("main");
    wasmscope_free(WASMSCOPE_MAIN_HEAP, &blocks[3]);
    wasmscope_allocate(WASMSCOPE_MAIN_HEAP, nullptr, 1000);
    for (const bool leaks : {true, false}) {
      const Scope caller(script(leaks ? "leaky" : "tidy"));
      const Scope builtin(copy);
      wasmscope_allocate(WASMSCOPE_MAIN_HEAP, &blocks[leaks ? 1 : 0], 100);
    }
    wasmscope_free(WASMSCOPE_MAIN_HEAP, blocks.data());
    wasmscope_leave(main);
    const Profile profile = recorder.stop();
    CHECK(bytes_by_path(profile) ==
          BytesByPath{{"(outside any call)", {7, 7}}, {"main;leaky", {100, 100}}, {"main;tidy", {100, 0}}});
    CHECK(profile.threads[0].peak_bytes == 207);
    CHECK(wasmscope_wants_memory() == 0);
  }
}

TEST_CASE_METHOD(EmbedderWithTimer, "C hooks: bytes go to a path that was never entered") {
  const std::array<char, 4> blocks{};
  CHECK(wasmscope_callee_path(0, script("outer")) == 0);
  recorder.start({.mode = Mode::sample, .exclude = {"hidden"}, .memory = true});
  enter("running");
  const wasmscope_path outer = wasmscope_callee_path(0, script("outer"));
  const wasmscope_path hidden = wasmscope_callee_path(outer, script("hidden"));
  wasmscope_allocate_at(hidden, WASMSCOPE_MAIN_HEAP, blocks.data(), 1);
  wasmscope_allocate_at(wasmscope_callee_path(hidden, script("inner")), WASMSCOPE_MAIN_HEAP, &blocks[1], 20);
  wasmscope_allocate_at(0, WASMSCOPE_MAIN_HEAP, &blocks[2], 300);
  wasmscope_allocate_at(wasmscope_callee_path(12345, 12345), WASMSCOPE_MAIN_HEAP, &blocks[3], 4000);
  wasmscope_free(WASMSCOPE_MAIN_HEAP, &blocks[1]);
  CHECK(bytes_by_path(recorder.stop()) ==
        BytesByPath{{"outer", {1, 1}}, {"outer;inner", {20, 0}}, {"running;(outside any call)", {4300, 4300}}});
}

TEST_CASE_METHOD(Embedder, "C hooks: heaps may share addresses, and one that is gone leaves the peak alone") {
  const char block = 0;
  recorder.start({.memory = true});
  enter("main");
  const wasmscope_heap first = wasmscope_heap_create();
  const wasmscope_heap second = wasmscope_heap_create();
  wasmscope_allocate(first, &block, 10);
  wasmscope_allocate(second, &block, 20);
  wasmscope_heap_destroy(second);
  wasmscope_allocate(WASMSCOPE_MAIN_HEAP, &block, 5);
  wasmscope_free(first, &block);
  const Profile profile = recorder.stop();
  CHECK(bytes_by_path(profile) == BytesByPath{{"main", {35, 25}}});
  CHECK(profile.threads[0].peak_bytes == 30);
}

TEST_CASE_METHOD(Embedder, "C hooks: every profile says why it has no lines, whatever its filters") {
  for (const ProfileOptions& options : {ProfileOptions{}, {.exclude = {"*"}}, {.trace = {"*"}}}) {
    recorder.start(options);
    call("main");
    CHECK(std::ranges::contains(recorder.stop().capabilities, "a script has them only with the lines option, --lines",
                                &Capability::reason));
  }
}

TEST_CASE_METHOD(Embedder, "C hooks: a mark has its time, and is dropped while no profile runs") {
  wasmscope_mark("early");
  recorder.start({});
  world.pass(3);
  wasmscope_mark("loaded");
  const std::vector<Marker> markers = recorder.stop().threads[0].markers;
  REQUIRE(markers.size() == 3);  // with the start and the stop
  CHECK(markers[1].name == "loaded");
  CHECK(near(markers[1].start_ms, 3));
}

TEST_CASE_METHOD(EmbedderWithTimer, "C hooks: a watcher hears of each start and stop") {
  std::vector<wasmscope_mode> modes;
  const wasmscope_watcher watcher = [](void* context, wasmscope_mode mode) {
    static_cast<std::vector<wasmscope_mode>*>(context)->push_back(mode);
  };
  recorder.start({.mode = Mode::sample});
  wasmscope_watch(watcher, &modes);
  recorder.stop();
  recorder.start({});
  wasmscope_unwatch(watcher, &modes);
  recorder.stop();
  CHECK(modes == std::vector{WASMSCOPE_SAMPLE, WASMSCOPE_OFF, WASMSCOPE_EXACT});
}

TEST_CASE_METHOD(Embedder, "C hooks: with no timer, a watcher is asked for every call in either mode") {
  wasmscope_mode mode = WASMSCOPE_OFF;
  wasmscope_watch([](void* context, wasmscope_mode heard) { *static_cast<wasmscope_mode*>(context) = heard; }, &mode);
  recorder.start({.mode = Mode::sample});
  CHECK(mode == WASMSCOPE_EXACT);
  call("main");
  CHECK(counts_of(recorder.stop()).empty());
}

TEST_CASE_METHOD(EmbedderWithTimer, "C hooks: in sample mode, a long wait for a poll is not charged to the next call") {
  recorder.start({.mode = Mode::sample});
  enter("main");
  loop(5);
  world.pass(300);
  wasmscope_seed(script("next"));
  loop(5);
  CHECK(near(self_ms_of(recorder.stop())["(unattributed time)"], 300, 2));
}

}  // namespace
}  // namespace wasmscope::simulation
