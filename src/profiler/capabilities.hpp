#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profiler/options.hpp"
#include "profiler/profile.hpp"
#include "profiler/warnings.hpp"

namespace wasmscope {

/// What only some programs can give.
enum class Measure : std::uint8_t { lines, memory };

/// Whether the capability of this name is one of those.
inline bool is_measure(std::string_view name) { return name == "lines" || name == "memory"; }

// A stored capability has only its reason to tell these two cases from the rest.

/// Why a measure is unavailable when no runtime has spoken of it.
inline constexpr std::string_view nothing_ran = "no program that can give it has run";
/// Why instructions are unavailable in a profile of scripts alone.
inline constexpr const char* only_scripts_ran = "only WebAssembly functions have instruction counts";

/// What the runtimes have said of the programs in one profile.
class Offers {
 public:
  void offer(Measure measure) { about(measure).offered = true; }
  void deny(Measure measure, std::string reason);

  bool has(Measure measure) const { return about(measure).offered; }
  /// All the reasons given, as one clause. Empty if there are none.
  std::string reasons(Measure measure) const;
  /// For a profile that has memory: warns of the programs that lack it.
  void report_missing_bytes(Warnings& warnings) const;

 private:
  struct Said {
    bool offered = false;
    std::vector<std::string> reasons;
  };

  Said& about(Measure measure) { return said_[std::to_underlying(measure)]; }
  const Said& about(Measure measure) const { return said_[std::to_underlying(measure)]; }

  std::array<Said, 2> said_;
};

/// For a profile that turns out to have no instruction counts.
void deny_instructions(Profile& profile, std::string_view reason);

/// The Recorder's own.
std::vector<Capability> capabilities_of(const ProfileOptions& options, Trigger trigger, const Offers& offers,
                                        bool has_memory);

}  // namespace wasmscope
