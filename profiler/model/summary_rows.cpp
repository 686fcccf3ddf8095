#include "profiler/model/summary_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "profiler/base/plain_text.hpp"
#include "profiler/model/demangle.hpp"
#include "profiler/model/summarize.hpp"

namespace tare::detail {
namespace {

std::int64_t mean_of(std::int64_t sum_ns, std::uint64_t calls) {
    return sum_ns / static_cast<std::int64_t>(std::max<std::uint64_t>(calls, 1));
}

/// `sum_ns` is the sum of the calls' lengths.
Times times_of(Tally& tally, std::uint64_t calls, std::int64_t total_ns, std::int64_t self_ns,
               std::int64_t sum_ns) {
    const auto percentile = [&](std::uint64_t percent) {
        return calls == 1 ? tally.max_ns : tally.lengths.percentile(percent, calls);
    };
    return {total_ns,       self_ns,        mean_of(sum_ns, calls),
            percentile(50), percentile(99), tally.max_ns};
}

/// The row's part of its group's refund. That is all of it, unless the group has several shapes.
Overcharges::Refund refund_for(const RowTally& tally, const Overcharges::Refund& of_group) {
    if (tally.total_overhead_ns >= of_group.overhead_ns) {
        return of_group;
    }
    const double share =
        static_cast<double>(tally.total_overhead_ns) / static_cast<double>(of_group.overhead_ns);
    return {scaled_time(of_group.total_ns, share), scaled_time(of_group.sum_ns, share)};
}

Times corrected_times(RowTally& tally, const Calibration& calibration,
                      const Overcharges::Refund& refund) {
    const auto with_refund = [&](std::int64_t time_ns, std::int64_t overhead_ns,
                                 std::int64_t refund_ns) {
        add_to(time_ns, refund_ns);
        return calibration.corrected(std::max<std::int64_t>(0, time_ns), overhead_ns);
    };
    const std::int64_t self_ns = calibration.corrected(tally.self_ns, tally.self_overhead_ns);
    const std::int64_t total_ns =
        with_refund(tally.total_ns, tally.total_overhead_ns, refund.total_ns);
    std::int64_t sum_overhead_ns = tally.measured.sum_ns;
    take_from(sum_overhead_ns, tally.corrected.sum_ns);
    const std::int64_t sum_ns = with_refund(tally.measured.sum_ns, sum_overhead_ns, refund.sum_ns);
    // Single calls get no refund, but the longest cannot be below the mean.
    if (tally.measured.max_ns > 0) {
        tally.corrected.max_ns = std::max(tally.corrected.max_ns, mean_of(sum_ns, tally.calls));
    }
    return times_of(tally.corrected, tally.calls, std::max(self_ns, total_ns), self_ns, sum_ns);
}

/// A row with all of its figures, and none of its texts.
SummaryRow figures_of(RowTally& tally, const TraceFacts& facts, bool corrects,
                      const Overcharges::Refund& of_group) {
    SummaryRow row;
    row.calls = tally.calls;
    const RareTally rare = tally.rare != nullptr ? *tally.rare : RareTally{};
    if (rare.is_sampled) {
        // A merged row's traced calls do not represent its sampled calls.
        for (Tally* const each : {&tally.measured, &tally.corrected}) {
            *each = {each->sum_ns, 0, {}};
        }
        const Sampling sampling = facts.sampling.value_or(Sampling{});
        row.error = {sampling_error(rare.total_variance, rare.unsampled_ns, sampling),
                     sampling_error(rare.self_variance, rare.unsampled_ns, sampling)};
    }
    row.has_quantiles = !rare.is_sampled && !rare.has_totals;
    if (rare.has_totals) {
        tally.measured.lengths = {};
        tally.corrected.lengths = {};
    }
    row.measured =
        times_of(tally.measured, tally.calls, tally.total_ns, tally.self_ns, tally.measured.sum_ns);
    if (corrects) {
        row.corrected = corrected_times(tally, facts.calibration.value_or(Calibration{}),
                                        refund_for(tally, of_group));
        row.self_uncertainty_ns = scaled_time(tally.self_overhead_ns, Calibration::uncertain_share);
    }
    row.asynchronous_ns = rare.asynchronous_ns;
    row.off_cpu_ns = std::clamp<std::int64_t>(rare.off_cpu_ns, 0, row.times().self_ns);
    row.device = rare.device;
    row.transfer_ns = rare.transfer_ns;
    return row;
}

void add_to_total(SummaryRow& total, const SummaryRow& row) {
    total.calls += row.calls;
    add_to(total.measured.self_ns, row.measured.self_ns);
    total.measured.total_ns = total.measured.self_ns;
    if (row.corrected) {
        Times& all = total.corrected ? *total.corrected : total.corrected.emplace();
        add_to(all.self_ns, row.corrected->self_ns);
        all.total_ns = all.self_ns;
        add_to(total.self_uncertainty_ns, row.self_uncertainty_ns);
    }
    add_to(total.off_cpu_ns, row.off_cpu_ns);
    total.device.calls += row.device.calls;
    add_to(total.device.self_ns, row.device.self_ns);
    total.device.total_ns = total.device.self_ns;
}

}  // namespace

// The longer side of the 95% score interval of a Poisson count, in time. Unlike the usual two
// standard deviations, it is not 0 for a row that no sample happened to hit.
std::int64_t sampling_error(double variance, std::int64_t unsampled_ns, const Sampling& sampling) {
    constexpr double z = 1.96;
    const double half_step = z / 2 * sampling.interval_ns;
    const double error = z * (half_step + std::sqrt(variance + half_step * half_step));
    return std::llround(std::fmax(0, std::fmin(error, 1e18))) +
           std::clamp<std::int64_t>(std::min(unsampled_ns, sampling.unsampled_ns), 0,
                                    std::int64_t{1} << 61);
}

std::int64_t sort_key(const SummaryRow& row, SortBy by) {
    const Times& times = row.times();
    return std::array{std::int64_t{0},    static_cast<std::int64_t>(row.calls),
                      times.total_ns,     times.self_ns,
                      times.mean_ns,      times.p50_ns,
                      times.p99_ns,       times.max_ns,
                      row.device.total_ns}
        .at(static_cast<std::size_t>(by));
}

std::unordered_map<std::string, std::vector<SourceLine>> sources_by_name(const TraceFacts& facts) {
    std::unordered_map<std::string, std::vector<SourceLine>> sources;
    for (const NameUse& use : facts.call_sites) {
        sources[demangled(use.name)].push_back(use.source);
    }
    return sources;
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

void SummaryRows::add(const std::vector<PathTotals>& paths, NameId detail) {
    const bool is_tree = options_.group_by == GroupBy::tree;
    std::vector<RowTally*> rows{nullptr};
    std::vector<Overcharges::Path> own_paths{Overcharges::root};
    for (const PathTotals& path : paths) {
        RowTally& row = row_for(name_of(path.name), detail, is_tree ? rows[path.parent] : nullptr);
        rows.push_back(&row);
        row.calls += static_cast<std::uint64_t>(path.calls);
        row.add_to_total(is_tree ? Inclusive{path.total_ns, path.overhead_ns}
                                 : Inclusive{path.outermost_ns, path.outermost_overhead_ns});
        add_to(row.self_ns, path.self_ns);
        add_to(row.self_overhead_ns, path.self_overhead_ns);
        own_paths.push_back(overcharges_.path_for(own_paths[path.parent], group_of(row),
                                                  !is_tree && path.outermost_ns < path.total_ns));
        overcharges_.add_self(own_paths.back(), path.self_ns, path.self_overhead_ns);
        add_to(row.measured.sum_ns, path.total_ns);
        add_to(row.corrected.sum_ns, path.total_ns - path.overhead_ns);
        row.measured.max_ns = std::max(row.measured.max_ns, path.max_ns);
        row.corrected.max_ns = std::max(row.corrected.max_ns, path.corrected_max_ns);
        RareTally& rare = row.edit_rare();
        rare.has_totals = true;
        add_to(rare.off_cpu_ns, path.off_cpu_ns);
        add_to(rare.asynchronous_ns, path.is_asynchronous ? path.total_ns : 0);
    }
}

std::vector<std::pair<std::size_t, std::size_t>> SummaryRows::order_by(
    const std::vector<std::int64_t>& keys) const {
    const std::size_t most = options_.most_rows > 0 ? options_.most_rows : rows_.size();
    const auto comes_first = [&](std::size_t a, std::size_t b) {
        if (keys[a] != keys[b]) {
            return keys[a] > keys[b];
        }
        return rows_[a].name != rows_[b].name
                   ? names_[rows_[a].name] < names_[rows_[b].name]
                   : NaturalOrder{}(detail_text(rows_[a]), detail_text(rows_[b]));
    };
    std::unordered_map<const RowTally*, std::vector<std::size_t>> children;
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        children[rows_[index].parent].push_back(index);
    }
    // Depth first, without recursion: a tree may be ten thousand deep.
    std::vector<std::pair<std::size_t, std::size_t>> pending;
    const auto add_children_of = [&](const RowTally* parent, std::size_t depth) {
        if (auto own = children.extract(parent)) {
            std::vector<std::size_t>& indexes = own.mapped();
            if (indexes.size() > most) {
                std::ranges::nth_element(
                    indexes, indexes.begin() + static_cast<std::ptrdiff_t>(most), comes_first);
                indexes.resize(most);
            }
            std::ranges::sort(indexes, comes_first);
            for (; !indexes.empty(); indexes.pop_back()) {
                pending.emplace_back(indexes.back(), depth);
            }
        }
    };
    std::vector<std::pair<std::size_t, std::size_t>> order;
    for (add_children_of(nullptr, 0); !pending.empty() && order.size() < most;) {
        const auto [index, depth] = order.emplace_back(pending.back());
        pending.pop_back();
        add_children_of(&rows_[index], depth + 1);
    }
    return order;
}

void SummaryRows::move_into(Summary& summary, const TraceFacts& facts, bool corrects) && {
    latest_ = std::vector<RowTally*>{};
    const auto refunds =
        std::exchange(overcharges_, {}).refunds(facts.calibration.value_or(Calibration{}));
    const auto row_of = [&](RowTally& tally) {
        const auto refund = refunds.find(group_of(tally));
        return figures_of(tally, facts, corrects,
                          refund != refunds.end() ? refund->second : Overcharges::Refund{});
    };
    summary.total.name = "Total";
    std::vector<std::int64_t> keys;
    keys.reserve(rows_.size());
    for (RowTally& tally : rows_) {
        const SummaryRow row = row_of(tally);
        keys.push_back(sort_key(row, options_.sort_by));
        add_to_total(summary.total, row);
    }
    if (options_.group_by == GroupBy::rank) {
        // All of a name's rows take the largest key among them, and so stay together.
        std::vector<std::int64_t> by_name(names_.size() + 1);
        for (std::size_t index = 0; index < keys.size(); ++index) {
            by_name[rows_[index].name] = std::max(by_name[rows_[index].name], keys[index]);
        }
        std::ranges::transform(rows_, keys.begin(),
                               [&](const RowTally& row) { return by_name[row.name]; });
    }

    const auto sources = sources_by_name(facts);
    const auto order = order_by(keys);
    summary.rows.reserve(order.size());
    for (const auto& [index, depth] : order) {
        SummaryRow& row = summary.rows.emplace_back(row_of(rows_[index]));
        row.name = names_[rows_[index].name];
        row.*detail_of(options_.group_by) = detail_text(rows_[index]);
        row.depth = depth;
        if (const auto found = sources.find(row.name); found != sources.end()) {
            row.sources = found->second;
        }
    }
    summary.rows_left_out = rows_.size() - order.size();
}

}  // namespace tare::detail
