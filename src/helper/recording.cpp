#include "helper/recording.hpp"

#include <algorithm>

#include "formats/exports.hpp"
#include "helper/sources.hpp"
#include "helper/suggestions.hpp"
#include "profiler/error.hpp"

namespace wasmscope::helper {

Recording::Recording(Recorder& recorder, const RunCommand& command)
    : recorder_(recorder), command_(command), options_(command.profile), counter_names_(command.counters) {
  // To require a measure is also to ask for it.
  if (std::ranges::contains(command.required, "memory")) options_.memory = true;
  if (std::ranges::contains(command.required, "counters") && counter_names_.empty()) counter_names_ = {"cycles"};
  if (const char* refusal = recorder.why_not_start(options_)) throw Error(refusal);
  counters_.emplace(counter_names_);
  if (!command.required.empty()) check_requirements();
}

void Recording::check_requirements() {
  // What a program can give is known only while a profile runs.
  recorder_.start(options_);
  const std::vector<Capability> capabilities = with_own(recorder_.capabilities());
  recorder_.stop();

  std::vector<std::string> names;
  names.reserve(capabilities.size());
  for (const Capability& capability : capabilities) names.push_back(capability.name);
  for (const std::string& name : command_.required) {
    require_known("capability", name, names);
    if (std::ranges::contains(formats::export_formats, name, &formats::ExportFormat::name)) continue;
    const Capability& capability = *std::ranges::find(capabilities, name, &Capability::name);
    const bool lacks_a_counter = name == "counters" && !capability.reason.empty();
    if (capability.state != CapabilityState::enabled || lacks_a_counter) {
      throw Error("'", name, "' is required but unavailable: ", capability.reason);
    }
  }
}

std::vector<Capability> Recording::with_own(std::vector<Capability> capabilities) const {
  const auto deny = [&capabilities](std::string_view name, const char* reason) {
    Capability& capability = *std::ranges::find(capabilities, name, &Capability::name);
    capability.state = CapabilityState::unavailable;
    capability.requested = false;
    capability.reason = reason;
  };
  deny("devtools", "it needs a browser; -o NAME.trace.json writes a trace that DevTools loads");
  if (command_.is_script()) {
    for (const char* name : {"instructions", "lines"}) deny(name, "only WebAssembly functions have instruction counts");
  }
  capabilities.push_back({.name = "fine-clock", .state = CapabilityState::enabled});
  capabilities.push_back(counters_->capability());
  for (const formats::ExportFormat& format : formats::export_formats) {
    capabilities.push_back({.name = std::string(format.name), .reason = "no such output was asked for"});
  }
  for (Capability& capability : capabilities) {
    if (std::ranges::contains(command_.required, capability.name)) capability.requested = true;
  }
  return capabilities;
}

Profile Recording::completed(Profile profile, std::vector<Counter> counts) const {
  profile.counters = std::move(counts);
  profile.capabilities = with_own(std::move(profile.capabilities));
  if (command_.embed_sources) embed_sources(profile);
  return profile;
}

void Recording::start() {
  recorder_.start(options_);
  counters_.emplace(counter_names_);
}

Profile Recording::stop() {
  // Before the work of stopping, which is not the program's.
  std::vector<Counter> counts = counters_->read();
  return completed(recorder_.stop(), std::move(counts));
}

std::optional<Profile> Recording::snapshot() {
  return recorder_.snapshot().transform(
      [this](Profile profile) { return completed(std::move(profile), counters_->read()); });
}

}  // namespace wasmscope::helper
