#pragma once

#include <algorithm>
#include <functional>

namespace wasmscope {

/// std::ranges::sort for code that is not hot: each use of that adds 1.3 KB to the browser's download.
template <typename Range, typename Less = std::ranges::less, typename Key = std::identity>
constexpr void heap_sort(Range& range, Less less = {}, Key key = {}) {
  std::ranges::make_heap(range, less, key);
  std::ranges::sort_heap(range, less, key);
}

}  // namespace wasmscope
