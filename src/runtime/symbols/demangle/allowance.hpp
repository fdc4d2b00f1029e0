#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <string_view>

namespace wasmscope::symbols {

/// Thrown for a name that is to stay mangled.
struct Unreadable : std::exception {};

/// What demangling one name may cost. Its parts refer to earlier ones, so a hundred bytes can stand for terabytes.
class Allowance {
 public:
  static constexpr std::size_t max_mangled_size = 4096;
  static constexpr std::size_t max_size = 65536;
  static constexpr std::size_t max_growth = 256;
  static constexpr int max_depth = 256;

  explicit Allowance(std::string_view mangled) : limit_(std::min(mangled.size() * max_growth, max_size)) {
    if (mangled.size() > max_mangled_size) throw Unreadable();
  }

  /// In bytes of output, or in steps that might each give one.
  void spend(std::size_t cost) {
    if (cost > limit_ - spent_) throw Unreadable();
    spent_ += cost;
  }
  std::size_t spent() const { return spent_; }

  /// Calls `work` one level deeper.
  template <typename Work>
  auto nested(Work work) {
    if (depth_ == max_depth) throw Unreadable();
    spend(1);
    const Level level(depth_);
    return work();
  }

 private:
  struct Level {
    explicit Level(int& counter) : depth(++counter) {}
    ~Level() { --depth; }
    int& depth;
  };

  std::size_t limit_;
  std::size_t spent_ = 0;
  int depth_ = 0;
};

}  // namespace wasmscope::symbols
