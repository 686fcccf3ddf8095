#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "profiler/model/summarize.hpp"

namespace tare::detail {

/// Matches the rows of several summaries, and keeps a `Value` for each. With any other grouping
/// than by tree, all rows are children of the root. `Text` is std::string_view if the summaries
/// outlive this.
template <class Value, class Text>
class RowTree {
public:
    /// Calls `use` with each row and its value.
    void add(const Summary& summary, GroupBy by, auto use) {
        std::vector<std::size_t> path{0};
        for (const SummaryRow& row : summary.rows) {
            path.resize(row.depth + 1);
            const auto [found, is_new] =
                indexes_.try_emplace({path.back(), row.name, row.*detail_of(by)}, nodes_.size());
            if (is_new) {
                nodes_[path.back()].children.push_back(nodes_.size());
                nodes_.emplace_back();
            }
            use(row, nodes_[path.emplace_back(found->second)].value);
        }
    }

    /// Depth first, and siblings by `rank_of` their values. It does not recurse, since a tree may
    /// be ten thousand deep.
    std::vector<Value> in_order(auto rank_of) && {
        std::vector<Value> values;
        for (std::vector<std::size_t> pending{0}; !pending.empty();) {
            Node& node = nodes_[pending.back()];
            pending.pop_back();
            std::ranges::stable_sort(
                node.children, {}, [&](std::size_t index) { return rank_of(nodes_[index].value); });
            pending.insert(pending.end(), node.children.rbegin(), node.children.rend());
            if (&node != nodes_.data()) {
                values.push_back(std::move(node.value));
            }
        }
        return values;
    }

private:
    struct Node {
        Value value{};
        std::vector<std::size_t> children;
    };

    std::vector<Node> nodes_ = std::vector<Node>(1);
    /// By parent, name and detail.
    std::map<std::tuple<std::size_t, Text, Text>, std::size_t> indexes_;
};

}  // namespace tare::detail
