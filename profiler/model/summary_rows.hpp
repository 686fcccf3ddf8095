#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/model/lengths.hpp"
#include "profiler/model/overcharges.hpp"
#include "profiler/model/plain_names.hpp"
#include "profiler/model/recursion.hpp"
#include "profiler/model/text_ids.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// The lengths of one row's calls so far.
struct Tally {
    std::int64_t sum_ns = 0;
    std::int64_t max_ns = 0;
    Lengths lengths;

    /// `earlier_calls` is 0 if no quantiles are wanted. A row's first length waits in `max_ns`
    /// until a second comes, so a name that is used once allocates nothing.
    void add(std::int64_t length_ns, std::uint64_t earlier_calls) {
        if (earlier_calls > 0) {
            if (earlier_calls == 1) [[unlikely]] {
                lengths.add(max_ns);
            }
            lengths.add(std::max<std::int64_t>(0, length_ns));
        }
        add_to(sum_ns, length_ns);
        max_ns = std::max(max_ns, length_ns);
    }
};

/// The figures that few rows have.
struct RareTally {
    bool is_sampled = false;
    bool has_totals = false;  ///< Some of its calls are known only by their sums.
    std::int64_t off_cpu_ns = 0;
    double total_variance = 0;
    double self_variance = 0;
    std::int64_t unsampled_ns = 0;
    std::int64_t asynchronous_ns = 0;
    DeviceTimes device;
    std::int64_t transfer_ns = 0;
};

/// A row while a trace is read. It is small, as there may be millions.
struct RowTally {
    NameId name;
    NameId detail;     ///< The shape, thread or rank that tells it from others of its name, or 0.
    RowTally* parent;  ///< Only in a tree.
    std::uint64_t calls = 0;
    std::int64_t total_ns = 0;
    std::int64_t total_overhead_ns = 0;
    std::int64_t self_ns = 0;
    std::int64_t self_overhead_ns = 0;
    Tally measured{};
    Tally corrected{};
    std::unique_ptr<RareTally> rare{};

    RareTally& edit_rare() {
        return *(rare != nullptr ? rare : rare = std::make_unique<RareTally>());
    }

    void add_to_total(const Inclusive& more) {
        add_to(total_ns, more.length_ns);
        add_to(total_overhead_ns, more.overhead_ns);
        if ((more.device_ns | more.transfer_ns) != 0 || more.variance != 0) [[unlikely]] {
            add_to(edit_rare().device.total_ns, more.device_ns);
            add_to(rare->transfer_ns, more.transfer_ns);
            rare->total_variance += more.variance;
        }
    }
};

/// Finds the row for each call, and sorts the rows in the end.
class SummaryRows {
public:
    explicit SummaryRows(const SummaryOptions& options) : options_{options} {}

    /// For RowTally::detail.
    NameId id_of(std::string_view detail) { return details_.id_of(detail); }
    NameId name_of(const Span& span) { return names_.id_of(span); }
    NameId name_of(std::string_view name) { return names_.id_of(name); }
    RowTally& row_for(NameId name, NameId detail, RowTally* parent);
    /// A call's shape is known only when it ends, so all of a name's shapes are one group.
    [[nodiscard]] static Overcharges::Group group_of(NameId name, NameId thread_or_rank) {
        return Overcharges::Group{thread_or_rank} << 32U | name;
    }
    [[nodiscard]] Overcharges::Group group_of(const RowTally& row) const {
        return options_.group_by == GroupBy::tree
                   ? reinterpret_cast<std::uintptr_t>(&row)
                   : group_of(row.name, options_.group_by == GroupBy::shape ? 0 : row.detail);
    }
    /// Takes the same self times as the rows, by call path.
    Overcharges& overcharges() { return overcharges_; }
    /// Adds calls that are known only by their sums.
    void add(const std::vector<PathTotals>& paths, NameId detail);

    /// Fills in the summary's rows and their total. `corrects` is whether calls were tallied with
    /// their corrected lengths too.
    void move_into(Summary& summary, const TraceFacts& facts, bool corrects) &&;

private:
    struct Key {
        NameId name;
        NameId detail;
        const RowTally* parent;

        bool operator==(const Key&) const = default;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const noexcept {
            return (std::size_t{key.detail} << 32U | key.name) * 31 +
                   reinterpret_cast<std::uintptr_t>(key.parent);
        }
    };

    /// The indexes of the rows to show, in order, each with its depth. `keys` is by row.
    [[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> order_by(
        const std::vector<std::int64_t>& keys) const;
    [[nodiscard]] std::string_view detail_text(const RowTally& row) const {
        return row.detail != 0 ? details_[row.detail] : "";
    }

    SummaryOptions options_;
    PlainNames names_;
    TextIds details_;
    std::deque<RowTally> rows_;
    Overcharges overcharges_;
    /// By name: the most recently used row, which is nearly always the next one needed.
    std::vector<RowTally*> latest_;
    /// Only the rows of names that have several.
    std::unordered_map<Key, RowTally*, KeyHash> by_key_;
};

}  // namespace tare::detail
