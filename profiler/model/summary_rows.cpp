#include "profiler/model/summary_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "profiler/base/plain_text.hpp"
#include "profiler/model/demangle.hpp"
#include "profiler/model/summarize.hpp"

namespace tare::detail {
namespace {

/// `sum_ns` is that of the calls' lengths.
Times times_of(Tally& tally, std::uint64_t calls, std::int64_t total_ns, std::int64_t self_ns,
               std::int64_t sum_ns) {
    const Times times{total_ns,
                      self_ns,
                      sum_ns / static_cast<std::int64_t>(std::max<std::uint64_t>(calls, 1)),
                      tally.lengths.percentile(50, calls),
                      tally.lengths.percentile(99, calls),
                      tally.max_ns};
    tally.lengths = {};
    return times;
}

std::int64_t scaled(std::int64_t time_ns, double factor) {
    return std::llround(std::fmin(factor * static_cast<double>(time_ns), 1e18));
}

/// Sums also lose the interruptions that fell in tare's own time. Single calls keep theirs, since
/// few calls meet one.
Times corrected_times(RowTally& tally, const Calibration& calibration) {
    const auto less = [&](std::int64_t time_ns, std::int64_t overhead_ns) {
        return std::max<std::int64_t>(
            0, time_ns - scaled(overhead_ns, 1 + calibration.interrupted_share()));
    };
    const std::int64_t self_ns = less(tally.self_ns, tally.self_overhead_ns);
    const std::int64_t sum_ns = tally.measured.sum_ns;
    return times_of(*tally.corrected, tally.calls,
                    std::max(self_ns, less(tally.total.length_ns, tally.total.overhead_ns)),
                    self_ns,
                    less(sum_ns, sum_ns - std::max<std::int64_t>(0, tally.corrected->sum_ns)));
}

/// The longer side of the 95% score interval of a Poisson count, in time. Unlike the usual two
/// standard deviations, it is not 0 for a row that no sample happened to hit.
std::int64_t error_of(double variance, const Sampling& sampling) {
    constexpr double z = 1.96;
    const double half_step = z / 2 * sampling.interval_ns;
    const double error = z * (half_step + std::sqrt(variance + half_step * half_step));
    return std::llround(std::fmax(0, std::fmin(error, 1e18)));
}

/// Puts `rows[order[i]]` at `i`, without a second copy of them.
void rearrange(std::vector<SummaryRow>& rows, std::vector<std::size_t> order) {
    for (std::size_t start = 0; start < order.size(); ++start) {
        std::size_t at = start;
        for (; order[at] != start; at = std::exchange(order[at], at)) {
            std::swap(rows[at], rows[order[at]]);
        }
        order[at] = at;
    }
}

}  // namespace

std::int64_t sort_key(const SummaryRow& row, SortBy by) {
    const Times& times = row.times();
    return std::array{std::int64_t{0},    static_cast<std::int64_t>(row.calls),
                      times.total_ns,     times.self_ns,
                      times.mean_ns,      times.p50_ns,
                      times.p99_ns,       times.max_ns,
                      row.device.total_ns}
        .at(static_cast<std::size_t>(by));
}

RowTally& SummaryRows::row_for(NameId name, NameId detail, RowTally* parent) {
    RowTally*& latest = grown_to(latest_, name);
    if (latest == nullptr) {
        latest = &rows_.emplace_back(RowTally{name, detail, parent});
    } else if (latest->detail != detail || latest->parent != parent) {
        by_key_.try_emplace({name, latest->detail, latest->parent}, latest);
        RowTally*& found = by_key_[{name, detail, parent}];
        latest =
            found != nullptr ? found : found = &rows_.emplace_back(RowTally{name, detail, parent});
    }
    return *latest;
}

SummaryRow SummaryRows::row_of(RowTally& tally, const TraceFacts& facts) const {
    SummaryRow row;
    row.name = names_[tally.name];
    if (tally.detail != 0) {
        row.*detail_of(options_.group_by) = details_[tally.detail];
    }
    row.calls = tally.calls;
    if (tally.sampled != nullptr) {
        // In a merge, its traced calls cannot speak for its sampled ones.
        for (Tally* const each : {&tally.measured, tally.corrected.get()}) {
            if (each != nullptr) {
                *each = {each->sum_ns, 0, {}};
            }
        }
        const Sampling sampling = facts.sampling.value_or(Sampling{});
        const std::int64_t unsampled_ns = std::clamp<std::int64_t>(
            std::min(tally.sampled->unsampled_ns, sampling.unsampled_ns), 0, std::int64_t{1} << 61);
        row.error = {error_of(tally.total.variance, sampling) + unsampled_ns,
                     error_of(tally.sampled->self_variance, sampling) + unsampled_ns};
    }
    row.measured = times_of(tally.measured, tally.calls, tally.total.length_ns, tally.self_ns,
                            tally.measured.sum_ns);
    if (tally.corrected != nullptr) {
        row.corrected = corrected_times(tally, facts.calibration.value_or(Calibration{}));
        row.self_uncertainty_ns = scaled(tally.self_overhead_ns, Calibration::uncertain_share);
    }
    row.asynchronous_ns = tally.asynchronous_ns;
    row.device = {tally.device_calls, tally.total.device_ns, tally.device_self_ns};
    row.transfer_ns = tally.total.transfer_ns;
    return row;
}

void SummaryRows::move_into(Summary& summary, const TraceFacts& facts) && {
    std::unordered_map<std::string, std::vector<SourceLine>> sources;
    for (const NameUse& use : facts.call_sites) {
        sources[demangled(use.name)].push_back(use.source);
    }
    std::vector<SummaryRow>& rows = summary.rows;
    rows.reserve(rows_.size());
    // By rank, all of a name's rows take the largest key among them, and so stay together.
    const bool by_name = options_.group_by == GroupBy::rank;
    std::vector<std::int64_t> keys(by_name ? names_.size() + 1 : rows_.size());
    const auto key_of = [&](std::size_t index) -> std::int64_t& {
        return keys[by_name ? rows_[index].name : index];
    };
    std::unordered_map<const RowTally*, std::vector<std::size_t>> children;
    for (RowTally& tally : rows_) {
        const std::size_t index = rows.size();
        SummaryRow& row = rows.emplace_back(row_of(tally, facts));
        if (const auto found = sources.find(row.name); found != sources.end()) {
            row.sources = found->second;
        }
        key_of(index) = std::max(key_of(index), sort_key(row, options_.sort_by));
        children[tally.parent].push_back(index);
        summary.total.calls += row.calls;
        add_to(summary.total.measured.self_ns, row.measured.self_ns);
        if (row.corrected) {
            Times& all = summary.total.corrected ? *summary.total.corrected
                                                 : summary.total.corrected.emplace();
            add_to(all.self_ns, row.corrected->self_ns);
            all.total_ns = all.self_ns;
            add_to(summary.total.self_uncertainty_ns, row.self_uncertainty_ns);
        }
        summary.total.device.calls += row.device.calls;
        add_to(summary.total.device.self_ns, row.device.self_ns);
    }
    summary.total.name = "Total";
    summary.total.measured.total_ns = summary.total.measured.self_ns;
    summary.total.device.total_ns = summary.total.device.self_ns;

    const auto comes_later = [&, detail = detail_of(options_.group_by)](std::size_t a,
                                                                        std::size_t b) {
        const auto order = std::tie(key_of(b), rows[a].name) <=> std::tie(key_of(a), rows[b].name);
        return std::is_eq(order) ? NaturalOrder{}(rows[b].*detail, rows[a].*detail)
                                 : std::is_gt(order);
    };
    // Depth first, without recursion: a tree may be ten thousand deep.
    std::vector<std::size_t> pending;
    const auto add_children_of = [&](const RowTally* parent, std::size_t depth) {
        if (auto own = children.extract(parent)) {
            std::ranges::sort(own.mapped(), comes_later);
            for (const std::size_t index : own.mapped()) {
                rows[index].depth = depth;
                pending.push_back(index);
            }
        }
    };
    std::vector<std::size_t> order;
    for (add_children_of(nullptr, 0); !pending.empty();) {
        order.push_back(pending.back());
        pending.pop_back();
        add_children_of(&rows_[order.back()], rows[order.back()].depth + 1);
    }
    rearrange(rows, std::move(order));
}

}  // namespace tare::detail
