#pragma once

#include <cstdint>
#include <vector>

#include <tare/summary.hpp>

namespace tare::detail {

/// Matching rows of two summaries. A row is null if its summary lacks it.
struct RowPair {
    const SummaryRow* before = nullptr;
    const SummaryRow* after = nullptr;

    /// For what the two share: the name, the depth, and the shape, thread or rank.
    [[nodiscard]] const SummaryRow& either() const { return after != nullptr ? *after : *before; }
    /// The change in the figure that `by` names. A missing row counts as 0.
    [[nodiscard]] std::int64_t change(SortBy by) const;
    /// Like change(), but an asynchronous span's length counts as its self time.
    [[nodiscard]] std::int64_t weighed_change(SortBy by) const;
};

/// Both summaries must have been made with `options`. The largest change in its figure comes first,
/// whether up or down. In a tree, a row's children follow it.
std::vector<RowPair> pair_rows(const Summary& before, const Summary& after,
                               const SummaryOptions& options);

}  // namespace tare::detail
