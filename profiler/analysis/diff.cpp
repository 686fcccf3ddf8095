#include "profiler/analysis/diff.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>
#include <string_view>
#include <tuple>

#include "profiler/model/summarize.hpp"

namespace tare::detail {
namespace {

/// The pairs as a tree. With any other grouping than by tree, all are children of the root.
class PairTree {
public:
    void add(const Summary& summary, GroupBy by, const SummaryRow* RowPair::* side) {
        std::vector<std::size_t> path{0};
        for (const SummaryRow& row : summary.rows) {
            path.resize(row.depth + 1);
            const auto [found, is_new] =
                indexes_.try_emplace({path.back(), row.name, row.*detail_of(by)}, nodes_.size());
            if (is_new) {
                nodes_[path.back()].children.push_back(nodes_.size());
                nodes_.emplace_back();
            }
            nodes_[path.emplace_back(found->second)].pair.*side = &row;
        }
    }

    /// Depth first, without recursion: a tree may be ten thousand deep.
    std::vector<RowPair> in_order(SortBy by) && {
        const auto rank_of_node = [&](std::size_t index) {
            const RowPair& pair = nodes_[index].pair;
            const std::int64_t of_total = by != SortBy::name ? pair.change(SortBy::total) : 0;
            return std::tuple{-std::abs(pair.weighed_change(by)), -std::abs(of_total),
                              std::string_view{pair.either().name}, index};
        };
        std::vector<RowPair> pairs;
        for (std::vector<std::size_t> pending{0}; !pending.empty();) {
            Node& node = nodes_[pending.back()];
            pending.pop_back();
            if (&node != nodes_.data()) {
                pairs.push_back(node.pair);
            }
            std::ranges::sort(node.children, {}, rank_of_node);
            pending.insert(pending.end(), node.children.rbegin(), node.children.rend());
        }
        return pairs;
    }

private:
    struct Node {
        RowPair pair;
        std::vector<std::size_t> children;
    };

    std::vector<Node> nodes_ = std::vector<Node>(1);
    /// By parent, name and detail.
    std::map<std::tuple<std::size_t, std::string_view, std::string_view>, std::size_t> indexes_;
};

}  // namespace

std::int64_t RowPair::change(SortBy by) const {
    const auto figure = [by](const SummaryRow* row) {
        return row != nullptr ? std::max<std::int64_t>(0, sort_key(*row, by)) : 0;
    };
    return figure(after) - figure(before);
}

std::int64_t RowPair::weighed_change(SortBy by) const {
    const auto waited = [by](const SummaryRow* row) {
        return row != nullptr && by == SortBy::self ? row->asynchronous_ns : 0;
    };
    std::int64_t sum = change(by);
    add_to(sum, waited(after) - waited(before));
    return std::max(sum, -std::numeric_limits<std::int64_t>::max());
}

std::vector<RowPair> pair_rows(const Summary& before, const Summary& after,
                               const SummaryOptions& options) {
    PairTree tree;
    tree.add(before, options.group_by, &RowPair::before);
    tree.add(after, options.group_by, &RowPair::after);
    return std::move(tree).in_order(options.sort_by);
}

}  // namespace tare::detail
