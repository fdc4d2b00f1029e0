#include "recorder/timing/overhead.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/interner.hpp"
#include "recorder/function_registry.hpp"

namespace wasmscope {
namespace {

/// Whose time a sample is: a call's pool holds the hooks of its untimed callees as well as its own.
NodeId payer_of(const CallTree& tree, NodeId path) {
  const CallNode& node = tree.nodes()[path];
  return node.function() == unattributed_time ? node.parent() : path;
}

struct Account {
  std::uint32_t group = 0;
  double means_ms = 0;  // the most that it can pay
  double debt_ms = 0;
  double paid_ms = 0;
};

/// Each function's paths are a group, but the functions that have had hardly a sample are all in group 0.
std::vector<Account> grouped_accounts(const std::vector<double>& self_ms, const CallTree& tree, double interval_ms) {
  std::vector<Account> accounts(self_ms.size());
  std::vector<double> group_ms(self_ms.size() + 1);
  PairInterner functions;
  for (const CallNode& node : tree.nodes()) {
    accounts[node.id].group = functions(node.function(), 0) + 1;
    group_ms[accounts[node.id].group] += self_ms[node.id];
  }
  for (Account& account : accounts) {
    if (group_ms[account.group] < 2.5 * interval_ms) account.group = 0;
  }
  return accounts;
}

/// Of many paths that each run for less than an interval, most get no sample and a few get a whole one. Those few stand
/// for the rest of their group, so they pay for it too: each in proportion to its own debt, and at most one more
/// sample.
void share_unpaid(std::vector<Account>& accounts, double interval_ms) {
  struct Group {
    double unpaid_ms = 0;
    double factor = 1e-6;
    double offered_ms = 0;
  };
  std::vector<Group> groups(std::ranges::max(accounts, {}, &Account::group).group + 1);
  const auto more_ms = [&](const Account& account, double times) {
    const double share_ms = times * groups[account.group].factor * account.debt_ms;
    return std::min({share_ms, account.means_ms - account.paid_ms, interval_ms});
  };
  for (const Account& account : accounts) {
    groups[account.group].unpaid_ms += std::clamp(account.debt_ms - account.means_ms, 0.0, interval_ms);
  }
  // A bisection for each factor, between 1e-6 and 1e6.
  double step = 1e6;
  while (step > 1.01) {
    for (const Account& account : accounts) groups[account.group].offered_ms += more_ms(account, step);
    for (Group& group : groups) {
      if (std::exchange(group.offered_ms, 0) < group.unpaid_ms) group.factor *= step;
    }
    step = std::sqrt(step);
  }
  for (Account& account : accounts) {
    if (groups[account.group].unpaid_ms > 0) account.paid_ms += more_ms(account, 1);
  }
}

/// The part of each path's time that is overhead.
std::vector<double> overhead_parts(const std::vector<double>& self_ms, const CallTree& tree,
                                   const std::vector<Overhead>& overheads, double interval_ms) {
  // A call is still its caller's while the interpreter gets ready to report it.
  constexpr double callees_part = 0.4;
  // The costs are estimates, so they never erase a function.
  constexpr double max_part = 0.9;
  std::vector<Account> accounts = grouped_accounts(self_ms, tree, interval_ms);
  for (const CallNode& node : std::views::reverse(tree.nodes())) {
    if (node.id == 0) break;
    const Overhead own = node.id < overheads.size() ? overheads[node.id] : Overhead{};
    Account& account = accounts[node.id];
    account.means_ms = max_part * self_ms[node.id];
    account.debt_ms += own.steps_ms;
    const double at_edges_ms = std::clamp(account.means_ms - account.debt_ms, 0.0, callees_part * own.calls_ms);
    account.debt_ms += at_edges_ms;
    account.paid_ms = std::min(account.debt_ms, account.means_ms);
    if (node.parent() != 0) accounts[node.parent()].debt_ms += own.calls_ms - at_edges_ms;
  }
  share_unpaid(accounts, interval_ms);
  std::vector<double> parts(self_ms.size());
  for (std::size_t path = 0; path < parts.size(); ++path) {
    if (self_ms[path] > 0) parts[path] = accounts[path].paid_ms / self_ms[path];
  }
  return parts;
}

}  // namespace

void take_out_overhead(std::vector<Sample>& samples, const CallTree& tree, const std::vector<Overhead>& overheads,
                       double interval_ms) {
  if (overheads.empty()) return;
  std::vector<double> self_ms(tree.nodes().size()), due_ms(tree.nodes().size()), left_ms(tree.nodes().size());
  for (const Sample& sample : samples) self_ms[payer_of(tree, sample.path)] += sample.duration_ms;
  const std::vector<double> parts = overhead_parts(self_ms, tree, overheads, interval_ms);
  for (const Sample& sample : samples) left_ms[sample.path] += sample.duration_ms;

  // Whole samples go, evenly over each path's life, since shortening each would leave a gap after every one.
  for (Sample& sample : samples) {
    constexpr double rounding_ms = 1e-6;
    double& due = due_ms[sample.path];
    due += parts[payer_of(tree, sample.path)] * sample.duration_ms;
    const double later_ms = left_ms[sample.path] -= sample.duration_ms;
    const double payable_later_ms = later_ms * (1 - parts[payer_of(tree, sample.path)]);
    const double taken_ms = due >= sample.duration_ms ? sample.duration_ms : due - payable_later_ms;
    if (taken_ms < rounding_ms) continue;
    due -= taken_ms;
    sample.duration_ms = taken_ms > sample.duration_ms - rounding_ms ? 0 : sample.duration_ms - taken_ms;
  }
  std::erase_if(samples, [](const Sample& sample) { return sample.duration_ms == 0; });
}

}  // namespace wasmscope
