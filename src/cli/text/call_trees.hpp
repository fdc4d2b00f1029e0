#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/interner.hpp"
#include "cli/text/screen.hpp"
#include "profile/figures.hpp"

namespace wasmscope::cli {

/// `report --tree` and `--callers`: chains of functions, merged over the threads.
class CallTreeReport {
 public:
  /// From the outermost calls inwards.
  explicit CallTreeReport(const Profile& profile);
  /// From one function outwards. Each figure is that function's, in the calls that came by the chain.
  CallTreeReport(const Profile& profile, std::uint32_t callee);

  /// The chains that have a noticeable share, hottest first.
  std::string table(const Screen& screen) const;
  /// All of them, as `profile.tree()` gives its nodes.
  std::string json() const;

 private:
  struct Node {
    std::uint32_t function = 0;
    PathIndex parent = no_path;
    std::size_t depth = 0;
    Figures figures = {};
    bool has_counts = false;
  };

  PathIndex add(PathIndex parent, std::uint32_t function, const Figures& figures, bool has_counts);
  std::vector<Figures> with_total_bytes() const;
  std::vector<PathIndex> shown_nodes(const std::vector<Figures>& totals) const;
  Figures whole(const std::vector<Figures>& totals) const;

  const Profile& profile_;
  bool is_inverted_ = false;
  std::vector<Node> nodes_;  // a parent comes before its children
  PairInterner known_;
};

}  // namespace wasmscope::cli
