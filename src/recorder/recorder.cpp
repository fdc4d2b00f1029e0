#include "recorder/recorder.hpp"

#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "recorder/allocators.hpp"
#include "recorder/hooks.hpp"
#include "recorder/session.hpp"

namespace wasmscope {

Recorder::Recorder(Clock& clock, Trigger trigger)
    : clock_(clock), trigger_(trigger), registry_(std::make_unique<FunctionRegistry>()) {}

Recorder::~Recorder() = default;

FunctionId Recorder::register_functions(const std::string& key, std::uint32_t count,
                                        std::function<FunctionInfo(std::uint32_t)> describe) {
  return registry_->add(key, count, std::move(describe));
}

FunctionInfo Recorder::describe(FunctionId function) const { return registry_->describe(function); }

std::uint32_t Recorder::function_count() const { return registry_->size(); }

std::vector<Capability> Recorder::capabilities() const { return session_->capabilities(); }

InstrumentationFlags Recorder::flags(FunctionId function) { return session_ ? session_->flags(function) : 0; }

bool Recorder::counts_calls(const ProfileOptions& options) const {
  return options.mode == Mode::exact || (trigger_ == Trigger::none && options.read_timer == nullptr);
}

const char* Recorder::why_not_start(const ProfileOptions& options) const {
  if (session_) return "a profile is already running: stop it before starting another";
  if (std::isnan(options.interval_ms) || options.interval_ms < 0.01 || options.interval_ms > 1000) {
    return "the sampling interval must be a number from 0.01 to 1000 ms";
  }
  return why_not_allocators(options.allocators);
}

const char* Recorder::why_not_stop() const {
  return session_ ? nullptr : "no profile is running: start one before stopping it";
}

void Recorder::start(ProfileOptions options) {
  if (const char* refusal = why_not_start(options)) throw_error(refusal);
  const Trigger trigger = options.read_timer != nullptr ? Trigger::external_timer : trigger_;
  // Before any runtime is told, since it fails if there can be no timer thread.
  auto session = std::make_unique<Session>(clock_, trigger, *registry_, std::move(options), listener_);
  for (Hooks* hooks : hooks_) hooks->runtime_.profile_will_change(&session->options());
  session_ = std::move(session);
  for (Hooks* hooks : hooks_) {
    hooks->join_profile();
    hooks->counted_work_ = hooks->runtime_.work();
  }
  for (Hooks* hooks : hooks_) hooks->runtime_.flags_changed();
  session_->begin();
}

Profile Recorder::stop() {
  if (const char* refusal = why_not_stop()) throw_error(refusal);
  for (Hooks* hooks : hooks_) hooks->runtime_.profile_will_change(nullptr);
  for (Hooks* hooks : hooks_) {
    if (hooks->in_slice_) hooks->count_work(hooks->runtime_.work());
  }
  gather_counts();
  Profile profile = session_->finish();
  for (Hooks* hooks : hooks_) hooks->runtime_.amend(profile);
  session_.reset();
  for (Hooks* hooks : hooks_) hooks->forget_profile();
  for (Hooks* hooks : hooks_) hooks->runtime_.flags_changed();
  return profile;
}

std::optional<Profile> Recorder::snapshot() {
  if (!session_) return std::nullopt;
  gather_counts();
  std::optional<Profile> profile = session_->snapshot();
  if (!profile) return std::nullopt;
  for (Hooks* hooks : hooks_) hooks->runtime_.amend(*profile);
  return profile;
}

void Recorder::warn_about(FunctionId function, std::string warning) {
  registry_->warn_about(function, std::move(warning));
}

void Recorder::count_for_callers(FunctionId function) { registry_->count_for_callers(function); }

void Recorder::gather_counts() {
  if (!session_->counts_calls()) return;
  session_->lines().resume_paused();
  for (Hooks* hooks : hooks_) hooks->runtime_.publish_counts(session_->tree());
}

void Recorder::retire(ScriptHost& host) {
  for (Hooks* hooks : hooks_) hooks->runtime_.host_ends(host);
}

void Recorder::tick() {
  for (Hooks* hooks : hooks_) hooks->tick();
}

void Recorder::mark(std::string name, MarkerKind kind) {
  if (session_) session_->mark(std::move(name), kind);
}

void Recorder::warn(std::string warning) {
  if (session_) session_->warn(std::move(warning));
}

}  // namespace wasmscope
