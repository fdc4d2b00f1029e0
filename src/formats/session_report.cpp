#include "formats/session_report.hpp"

namespace wasmscope::formats {

void write_session_report(JsonWriter& json, const Profile& profile) {
  if (!profile.counters.empty()) {
    json.records("counters", profile.counters, [&](const Counter& counter) {
      json.field("name", counter.name);
      json.field("value", counter.value);
    });
  }
  json.records("capabilities", profile.capabilities, [&](const Capability& capability) {
    json.field("name", capability.name);
    json.field("state", capability_state_names[std::to_underlying(capability.state)]);
    json.field("requested", capability.requested);
    json.field("reason", capability.reason);
  });
  json.records("artifacts", profile.artifacts, [&](const Artifact& artifact) {
    json.field("name", artifact.name);
    json.field("path", artifact.path);
  });
  json.column("warnings", profile.warnings, [](std::string_view warning) { return warning; });
}

}  // namespace wasmscope::formats
