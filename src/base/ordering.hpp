#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace wasmscope {

/// The indices below `count` in a stable order.
std::vector<std::size_t> ordered_indices(std::size_t count, const std::function<bool(std::size_t, std::size_t)>& less);

/// A stable sort for lists that are short, or mostly in order. Each instance of the library's adds a kilobyte to what
/// every page downloads.
template <typename Item, typename Key>
void sort_by(std::vector<Item>& items, Key key) {
  if (std::ranges::is_sorted(items, {}, key)) return;
  const auto less = [&](std::size_t a, std::size_t b) {
    return std::invoke(key, items[a]) < std::invoke(key, items[b]);
  };
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const std::size_t index : ordered_indices(items.size(), less)) sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

}  // namespace wasmscope
