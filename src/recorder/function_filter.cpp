#include "recorder/function_filter.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/glob.hpp"
#include "profile/capabilities.hpp"
#include "recorder/allocators.hpp"

namespace wasmscope {
namespace {

/// Rust names a method `<Type>::method` or `<Type as Trait>::method`. This gives `Type::method`, or `Trait::method` for
/// a type that belongs to no crate, such as `[T]`. Empty for any other name.
std::string rust_method_path(std::string_view name) {
  if (!name.starts_with('<')) return "";
  std::size_t end = 1;
  std::size_t type_end = name.npos;
  for (int depth = 1; end < name.size(); ++end) {
    if (name[end] == '<') ++depth;
    if (name[end] == '>' && name[end - 1] != '-' && --depth == 0) break;
    if (depth == 1 && name.substr(end).starts_with(" as ")) type_end = end;
  }
  if (end == name.size()) return "";
  std::string_view owner = name.substr(1, std::min(type_end, end) - 1);
  for (const std::string_view prefix : {"&", "mut ", "*const ", "*mut ", "dyn "}) {
    while (owner.starts_with(prefix)) owner.remove_prefix(prefix.size());
  }
  const bool has_crate = owner.starts_with('<') || owner.substr(0, owner.find_first_of("<[( ")).contains("::");
  if (!has_crate && type_end != name.npos) owner = name.substr(0, end).substr(type_end + 4);
  return concat(owner, name.substr(end + 1));
}

/// What a glob may match.
std::vector<std::string> spellings_of(const std::string& name) {
  constexpr std::size_t max_spellings = 8;
  std::vector<std::string> spellings = {name};
  // A type may be defined inside a method.
  while (spellings.size() < max_spellings) {
    std::string path = rust_method_path(spellings.back());
    if (path.empty()) break;
    spellings.push_back(std::move(path));
  }
  return spellings;
}

}  // namespace

FunctionFilter::FunctionFilter(const FunctionRegistry& registry, const ProfileOptions& options) : registry_(registry) {
  for (const std::string& text : options.include) include_.push_back({text});
  for (const std::string& text : options.exclude) exclude_.push_back({text});
  for (const std::string& text : options.trace) trace_.push_back({text});
  for (const std::string& text : options.allocators) allocators_.push_back({text});
}

InstrumentationFlags FunctionFilter::flags(FunctionId function) {
  if (function >= known_.size()) {
    if (function >= registry_.size()) throw_error("function ", function, " is not registered");
    known_.resize(registry_.size());
  }
  if (!known_[function]) {
    const bool has_globs = !include_.empty() || !exclude_.empty() || !trace_.empty();
    known_[function] = has_globs ? flags_for(registry_.describe(function).name) : instrument::frame;
    if (registry_.counts_for_callers(function)) known_[function] = 0;
  }
  return *known_[function];
}

InstrumentationFlags FunctionFilter::flags_for(const std::string& name) {
  const std::vector<std::string> spellings = spellings_of(name);
  // Every glob is tried, so that one that is shadowed by another still counts as matched.
  const auto any_matches = [&spellings](std::vector<Glob>& globs) {
    bool any = false;
    for (Glob& glob : globs) {
      for (const std::string& spelling : spellings) {
        if (glob_matches(glob.text, spelling)) any = glob.matched = true;
      }
    }
    return any;
  };
  for (Glob& allocator : allocators_) allocator.matched = allocator.matched || names_allocator(allocator.text, name);
  const bool included = any_matches(include_) || include_.empty();
  const bool excluded = any_matches(exclude_);
  if (any_matches(trace_)) return instrument::frame | instrument::traced;
  // Without it, totals would pass for whole.
  return (included && !excluded) || name == unseen_callers_name ? instrument::frame : 0;
}

std::vector<FunctionId> FunctionFilter::asked() const {
  std::vector<FunctionId> functions;
  for (FunctionId function = 0; function < known_.size(); ++function) {
    if (known_[function]) functions.push_back(function);
  }
  return functions;
}

bool FunctionFilter::has_unmatched_name() const {
  const auto all_matched = [](const std::vector<Glob>& globs) { return std::ranges::all_of(globs, &Glob::matched); };
  return !all_matched(include_) || !all_matched(exclude_) || !all_matched(trace_) || !all_matched(allocators_);
}

void FunctionFilter::report(const std::vector<FunctionId>& seen, Warnings& warnings) {
  if (!has_unmatched_name()) return;
  // A runtime may ask only about the functions that it runs, and a glob that names another one is no mistake.
  std::vector<FunctionId> candidates = registry_.with_neighbours(seen);
  if (candidates.empty()) {
    for (FunctionId function = 0; function < registry_.size(); ++function) candidates.push_back(function);
  }
  for (const FunctionId function : candidates) {
    if (has_unmatched_name()) flags_for(registry_.describe(function).name);
  }
  const auto warn = [&warnings](const char* option, const std::vector<Glob>& globs) {
    for (const Glob& glob : globs) {
      if (glob.matched) continue;
      warnings.add(concat("The ", option, " glob \"", glob.text, unmatched_glob_ending));
    }
  };
  warn("include", include_);
  warn("exclude", exclude_);
  warn("trace", trace_);
  for (const Glob& allocator : allocators_) {
    if (!allocator.matched) warnings.add(concat("The allocator \"", allocator.text, unmatched_allocator_ending));
  }
}

}  // namespace wasmscope
