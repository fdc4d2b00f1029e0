// With no timer, time is measured or pooled, and never guessed.
#include <catch2/generators/catch_generators.hpp>

#include "recorder/function_registry.hpp"
#include "unit/recorder/simulation.hpp"

namespace wasmscope::simulation {
namespace {

/// Chrome's clock in a page that is not isolated, on a processor of 4 GHz.
struct OrdinaryPage {
  explicit OrdinaryPage(std::vector<std::string> names) : world(std::move(names)) {
    world.ticks = false;
    world.clock.step_ms = 0.1;
    world.clock.cost = {.reading_ms = 0.0003, .cycle_ms = 0.25e-6};
  }

  /// A call that takes about so long, so that it cannot fall in step with the clock.
  void call(FunctionId function, Work instructions, double ms) {
    guest.call(function, instructions, ms * random.between(0.9, 1.1));
  }

  World world;
  Guest guest{world};
  Random random{3};
};

}  // namespace

TEST_CASE("calls of about a microsecond get their own time, whatever their instructions") {
  OrdinaryPage page({"main", "misses", "arithmetic", "divides"});
  page.world.recorder.start({.mode = GENERATE(Mode::exact, Mode::sample)});
  page.guest.enter(0);
  for (int round = 0; round < 400'000; ++round) {
    page.call(1, 10, 0.0015);
    page.call(2, 1500, 0.0005);
    page.call(3, 50, 0.0005);
  }
  const Profile profile = page.world.recorder.stop();
  auto self_ms = self_ms_of(profile);
  INFO(spelled(self_ms));
  CHECK(near(checked_total_ms(profile), 1000, 10));
  CHECK(near(self_ms["misses"] / 10, 60, 5));
  CHECK(near(self_ms["arithmetic"] / 10, 20, 5));
  CHECK(near(self_ms["divides"] / 10, 20, 5));
  CHECK(profile.duration_ms < 1200);
  CHECK(profile.threads[0].measures.time == Origin::clock);
}

TEST_CASE("calls that are too short to measure get what their instructions cost, and the rest is pooled") {
  OrdinaryPage page({"main", "long", "dispatch", "misses", "arithmetic"});
  page.world.recorder.start({.spans = &page.world});
  page.guest.enter(0);
  for (int round = 0; round < 10; ++round) {
    page.guest.call_loop(1, 10);
    page.guest.enter(2);
    for (int turn = 0; turn < 100'000; ++turn) {
      page.call(3, 4, 0.00008);
      page.call(4, 40, 0.00002);
    }
    page.guest.leave();
  }
  const Profile profile = page.world.recorder.stop();
  auto self_ms = self_ms_of(profile);
  INFO(spelled(self_ms));
  CHECK(near(self_ms["long"], 100, 2));
  CHECK(near(self_ms["arithmetic"], 10, 2));
  CHECK(self_ms["misses"] + self_ms["dispatch"] + self_ms["main"] < 5);
  CHECK(near(self_ms["(unattributed time)"], 89, 4));
  for (const Sample& sample : profile.threads[0].samples) {
    if (sample.duration_ms < 0.2 || leaf_name(profile, sample.path) != "(unattributed time)") continue;
    REQUIRE(leaf_name(profile, profile.threads[0].paths[sample.path].parent) == "dispatch");
  }
  CHECK(warns_of(profile, "Document-Isolation-Policy: isolate-and-credentialless"));

  check_nesting(page.world.spans);
  CHECK(page.world.spans_of(3).size() + page.world.spans_of(4).size() < 20);
  double pooled_ms = 0;
  for (const Span& span : page.world.spans_of(unattributed_time)) pooled_ms += span.end_ms - span.start_ms;
  CHECK(pooled_ms > 85);
}

TEST_CASE("a runtime's chores are nobody's, with a coarse clock and with a timer") {
  const Trigger trigger = GENERATE(Trigger::none, Trigger::external_timer);
  World world({"main", "still", "allocates"}, trigger);
  world.ticks = trigger != Trigger::none;
  world.clock.step_ms = world.ticks ? 0 : 0.1;
  world.clock.cost = {.reading_ms = 0.0001};
  Guest guest(world);
  Random random(5);
  world.recorder.start({});
  guest.enter(0);
  for (int call = 0; call < 200; ++call) {
    const FunctionId function = 1 + call % 2;
    guest.enter(function);
    for (int turn = 0; turn < 10'000; ++turn) {
      guest.execute(100, random.between(0.0004, 0.0006));
      guest.poll_site();
      if (function == 1) continue;
      const Chore chore(guest.hooks);
      world.pass(random.between(0.0003, 0.0007));
    }
    guest.leave();
  }
  auto self_ms = self_ms_of(world.recorder.stop());
  INFO(spelled(self_ms));
  CHECK(near(self_ms["still"], 500, 50));
  CHECK(near(self_ms["allocates"], 500, 50));
}

TEST_CASE("a recursion of one function needs no pool") {
  OrdinaryPage page({"fib"});
  page.world.recorder.start({});
  const auto fib = [&page](this const auto& self, int n) -> void {
    page.guest.enter(0);
    page.guest.execute(10, 0.00005);
    for (const int less : {1, 2}) {
      if (n >= 2) self(n - less);
    }
    page.guest.leave();
  };
  fib(26);
  const Profile profile = page.world.recorder.stop();
  CHECK(self_ms_of(profile).size() == 1);
  CHECK(profile.warnings.empty());
}

}  // namespace wasmscope::simulation
