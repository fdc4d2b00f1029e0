// The ledger of allocations, and which functions are taken for allocators.
#include "recorder/allocators.hpp"
#include "simulation.hpp"

namespace wasmscope::simulation {

TEST_CASE("the ledger equals a plain model through random allocations, and its track keeps the peak") {
  HeapLedger ledger(1);
  Random random(11);
  const auto below = [&random](int limit) { return static_cast<std::uint32_t>(random.between(0, limit)); };
  std::map<std::pair<HeapLedger::Space, std::uint64_t>, std::pair<NodeId, std::uint64_t>> blocks;
  std::uint64_t live = 0;
  std::uint64_t peak = 0;
  const int steps = 3 * HeapTrack::max_samples;
  for (int step = 0; step < steps; ++step) {
    const std::pair<HeapLedger::Space, std::uint64_t> place(below(2), below(100));
    live -= blocks[place].second;
    blocks[place] = {below(4), below(2) * below(1000)};
    live += blocks[place].second;
    peak = std::max(peak, live);
    if (const auto [caller, bytes] = blocks[place]; bytes == 0) {
      ledger.release(place.first, place.second);
    } else if (step % 2 == 0) {
      ledger.resize(place.first, place.second, 1'000'000, caller);
      ledger.undo_resize(place.first);
      ledger.resize(place.first, place.second, bytes, caller);
    } else {
      ledger.release(place.first, place.second);
      ledger.allocate(place.first, place.second, bytes, caller);
    }
    ledger.advance_to(step);
  }
  std::array<std::uint64_t, 4> retained{};
  for (const auto& [place, block] : blocks) retained.at(block.first) += block.second;
  for (NodeId node = 0; node < retained.size(); ++node) CHECK(ledger.bytes_of(node).retained == retained.at(node));
  CHECK(ledger.peak_bytes() == peak);
  const std::vector<HeapSample> samples = ledger.samples(0, steps);
  CHECK(samples.size() <= HeapTrack::max_samples + 1);
  CHECK(std::ranges::is_sorted(samples, {}, &HeapSample::time_ms));
  CHECK(std::ranges::max(samples, {}, &HeapSample::live_bytes).live_bytes == peak);
  CHECK(samples.back().live_bytes == live);
}

TEST_CASE("the map of addresses equals a plain one as it fills and empties") {
  AddressMap<int> map;
  std::map<std::uint64_t, int> model;
  Random random(4);
  for (int step = 1; step <= 60'000; ++step) {
    const auto address = static_cast<std::uint64_t>(random.between(0, 4000)) << (step % 2 == 0 ? 4 : 32);
    if (random.picks(step < 30'000 ? 4 : 1, 5)) {
      map[address] = model[address] = step;
    } else if (const auto taken = model.extract(address); map.take(address) != (taken ? taken.mapped() : 0)) {
      FAIL("at step " << step);
    }
  }
  CHECK(std::ranges::all_of(model, [&map](const auto& entry) { return *map.find(entry.first) == entry.second; }));
  CHECK(map.find(1) == nullptr);
}

TEST_CASE("a finished program's blocks stay retained, but do not add to the next one's peak") {
  HeapLedger ledger(1);
  ledger.allocate(1, 16, 100, 0);
  ledger.close(1);
  ledger.allocate(1, 16, 70, 0);
  CHECK(ledger.bytes_of(0).retained == 170);
  CHECK(ledger.peak_bytes() == 100);
}

TEST_CASE("allocators are known by their toolchains' names and their signatures") {
  const auto find = [](std::string_view name, std::size_t parameters, std::size_t results = 1) {
    return find_allocator(name, parameters, results, {});
  };
  for (const char* name : {"malloc", "dlmalloc", "emscripten_builtin_malloc", "emmalloc_malloc", "mi_malloc",
                           "operator new(unsigned long)", "operator new[](unsigned long)"}) {
    CHECK(find(name, 1) == Allocator{.size = 0});
  }
  CHECK(find("operator new(unsigned long, std::align_val_t)", 2) == Allocator{.size = 0});
  CHECK(find("operator delete(void*, unsigned long)", 2, 0) == Allocator{.block = 0});
  CHECK(find("__rustc::__rust_realloc", 4) == Allocator{.size = 3, .block = 0});
  CHECK(find("__rdl_dealloc", 3, 0) == Allocator{.block = 0});
  CHECK(find("__rustc::__rdl_realloc", 3) == Allocator{.size = 2, .block = 0});
  CHECK(find("<dlmalloc::dlmalloc::Dlmalloc<dlmalloc::sys::System>>::malloc", 1) == Allocator{.size = 0});
  CHECK(find("dlmalloc::dlmalloc::Dlmalloc<A>::free", 2, 0) == Allocator{.block = 1});
  CHECK_FALSE(find("operator new(unsigned long, void*)", 2));
  CHECK_FALSE(find("Pool::operator new(unsigned long)", 1));
  CHECK_FALSE(find("sqlite3_malloc", 1));
  CHECK_FALSE(find("calloc", 1));
  CHECK_FALSE(find("malloc", 1, 0));
}

TEST_CASE("the heap's track shows each level for as long as it lasts, also once it is thinned") {
  for (const int bursts : {3, 30'000}) {
    HeapTrack track(1);
    for (int burst = 0; burst < bursts; ++burst) {
      track.note(burst * 3, 100, 100);
      track.note(burst * 3 + 0.1, 100, 10);
    }
    const double end_ms = bursts * 3 + 1000;
    track.note(end_ms, 500, 0);
    const std::vector<HeapSample> samples = std::move(track).finish(0, end_ms + 1000);
    REQUIRE(samples.size() >= 4);
    const auto last = samples.end() - 3;
    CHECK((last[0].live_bytes == 10 && last[0].time_ms < end_ms - 980));
    CHECK((last[1].live_bytes == 500 && last[1].time_ms == end_ms));
    CHECK((last[2].live_bytes == 0 && last[2].time_ms < end_ms + 20));
  }
}

}  // namespace wasmscope::simulation
