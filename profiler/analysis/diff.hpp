#pragma once

#include <cstdint>
#include <vector>

#include <tare/summary.hpp>

namespace tare::detail {

/// The rows of two summaries that stand for the same thing. One that a summary lacks is null.
struct RowPair {
    const SummaryRow* before = nullptr;
    const SummaryRow* after = nullptr;

    /// For what the two share: the name, the depth, and the shape, thread or rank.
    [[nodiscard]] const SummaryRow& either() const { return after != nullptr ? *after : *before; }
    /// In the figure that `by` names. A missing row has 0 of each.
    [[nodiscard]] std::int64_t change(SortBy by) const;
    /// The same, but that an asynchronous span, which has no self time, has its length for that.
    [[nodiscard]] std::int64_t weighed_change(SortBy by) const;
};

/// Both summaries must have been made with `options`. The largest change in its figure comes first,
/// whether up or down. In a tree, a row's children follow it.
std::vector<RowPair> pair_rows(const Summary& before, const Summary& after,
                               const SummaryOptions& options);

}  // namespace tare::detail
