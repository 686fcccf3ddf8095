#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/model/lengths.hpp"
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

    void add(std::int64_t length_ns, bool keeps_length) {
        add_to(sum_ns, length_ns);
        max_ns = std::max(max_ns, length_ns);
        if (keeps_length) {
            lengths.add(std::max<std::int64_t>(0, length_ns));
        }
    }
};

/// What makes the sampled calls of a row uncertain.
struct SampledTally {
    double self_variance = 0;
    std::int64_t unsampled_ns = 0;
};

/// A row while a trace is read. It is small, as there may be millions.
struct RowTally {
    NameId name;
    NameId detail;     ///< The shape, thread or rank that tells it from others of its name, or 0.
    RowTally* parent;  ///< Only in a tree.
    std::uint64_t calls = 0;
    Inclusive total{};
    std::int64_t self_ns = 0;
    std::int64_t self_overhead_ns = 0;
    std::int64_t asynchronous_ns = 0;
    Tally measured{};
    std::unique_ptr<Tally> corrected{};
    std::uint64_t device_calls = 0;
    std::int64_t device_self_ns = 0;
    std::unique_ptr<SampledTally> sampled{};  ///< Only if it has sampled calls.
};

/// Finds the row for each call, and sorts the rows in the end.
class SummaryRows {
public:
    explicit SummaryRows(const SummaryOptions& options) : options_{options} {}

    /// For RowTally::detail.
    NameId id_of(std::string_view detail) { return details_.id_of(detail); }
    NameId name_of(const Span& span) { return names_.id_of(span); }
    RowTally& row_for(NameId name, NameId detail, RowTally* parent);

    /// Fills in the summary's rows and their total.
    void move_into(Summary& summary, const TraceFacts& facts) &&;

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

    [[nodiscard]] SummaryRow row_of(RowTally& tally, const TraceFacts& facts) const;

    SummaryOptions options_;
    PlainNames names_;
    TextIds details_;
    std::deque<RowTally> rows_;
    /// By name: the row that it had last, which is nearly always the one wanted.
    std::vector<RowTally*> latest_;
    /// Only the rows of names that have several.
    std::unordered_map<Key, RowTally*, KeyHash> by_key_;
};

}  // namespace tare::detail
