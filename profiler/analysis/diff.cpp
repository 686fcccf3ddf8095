#include "profiler/analysis/diff.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string_view>
#include <tuple>

#include "profiler/analysis/row_tree.hpp"

namespace tare::detail {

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
    RowTree<RowPair, std::string_view> tree;
    tree.add(before, options.group_by,
             [](const SummaryRow& row, RowPair& pair) { pair.before = &row; });
    tree.add(after, options.group_by,
             [](const SummaryRow& row, RowPair& pair) { pair.after = &row; });
    return std::move(tree).in_order([by = options.sort_by](const RowPair& pair) {
        const std::int64_t of_total = by != SortBy::name ? pair.change(SortBy::total) : 0;
        return std::tuple{-std::abs(pair.weighed_change(by)), -std::abs(of_total),
                          std::string_view{pair.either().name}};
    });
}

}  // namespace tare::detail
