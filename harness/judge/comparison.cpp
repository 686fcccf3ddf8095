#include "harness/judge/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <stdexcept>
#include <tuple>

#include <fmt/format.h>

#include "harness/judge/burst_notes.hpp"
#include "harness/judge/command_runs.hpp"
#include "harness/judge/overhead_change.hpp"
#include "harness/judge/pooling.hpp"
#include "harness/judge/sustained.hpp"
#include "harness/runs/platform.hpp"

namespace tare::harness {
namespace {

/// One side's rows, in order and by name.
struct Side {
    explicit Side(const std::vector<Results>& processes)
        : rows{pool_rows(processes)}, distrust{why_distrusted(processes, rows)} {
        for (const Row& row : rows) {
            by_name.emplace(row.name, &row);
        }
    }

    [[nodiscard]] const Row* find(const std::string& name) const {
        const auto found = by_name.find(name);
        return found != by_name.end() ? found->second : nullptr;
    }

    [[nodiscard]] double instructions_of(const std::string& name) const {
        const Row* const row = find(name);
        return row != nullptr ? (*row)[counter::instructions_per_range] : no_figure;
    }

    std::vector<Row> rows;
    std::string distrust;
    std::map<std::string_view, const Row*> by_name;
};

/// What a change in a part does to the whole, of which that part is `share`.
Evidence diluted(Evidence evidence, double share) {
    evidence.difference.value = std::log1p(share * std::expm1(evidence.difference.value));
    evidence.difference.error *= share;
    return evidence;
}

class Comparer {
public:
    Comparer(const Sides& sides, const CompareOptions& options)
        : sides_{sides},
          options_{options},
          base_{sides.base},
          next_{sides.next},
          sustained_base_{sides.sustained_base},
          sustained_next_{sides.sustained_next} {
        for (const auto& [side, name] : {std::pair{&base_, "base"}, {&next_, "new"}}) {
            if (!side->distrust.empty()) {
                comparison_.is_distrusted = true;
                warn(fmt::format("times are not judged, because in the {} run {}", name,
                                 side->distrust));
            }
        }
        check_platforms();
    }

    Comparison run() && {
        for (const Row& next : next_.rows) {
            add_benchmark(base_.find(next.name), next);
        }
        for (const Row& base : base_.rows) {
            if (next_.find(base.name) == nullptr) {
                const Metric metric = metrics_of(base).front();
                add_row(base.name, metric, Verdict::removed).base =
                    median_plain(read_metric(metric, base));
            }
        }
        for (const std::string& name : sides_.unreached) {
            add_row(name, {""}, Verdict::inconclusive).note =
                "the time budget ran out before its turn";
        }
        judge_all();
        add_instructions();
        return std::move(comparison_);
    }

private:
    /// A row's interval must wait until the number of rows is known.
    struct Pending {
        std::size_t row;
        Evidence evidence;
        double threshold;
        double margin;
        std::string why_not_comparable;
        /// Sustained runs hinted at bursts, but were too few or too scattered to show them.
        bool may_have_bursts = false;
        /// If it is judged by sustained runs: what the short pairs' change alone does to the mean.
        std::optional<Evidence> between_bursts{};
    };

    void warn(const std::string& warning) {
        if (warned_.insert(warning).second) {
            comparison_.warnings.push_back(warning);
        }
    }

    void check_platforms() {
        const Results* first = nullptr;
        std::set<bool> divides;
        for (const std::vector<Results>* side : {&sides_.base, &sides_.next}) {
            for (const Results& process : *side) {
                std::ranges::for_each(process.warnings,
                                      [&](const std::string& text) { warn(text); });
                if (const auto caveat = process.context.find(context_key::caveat);
                    caveat != process.context.end()) {
                    warn(caveat->second);
                }
                if (const std::optional<bool> known = divides_by_threads(process.context)) {
                    divides.insert(*known);
                }
                first = first == nullptr && !machine_of(process.context).empty() ? &process : first;
                if (first != nullptr && machines_differ(first->context, process.context)) {
                    other_machine_ = true;
                    warn(
                        fmt::format("the runs come from different CPUs, so their times are not "
                                    "judged: {}; and {}.",
                                    machine_of(first->context), machine_of(process.context)));
                }
            }
        }
        threads_differ_ = divides.size() > 1;
    }

    [[nodiscard]] std::vector<Metric> metrics_of(const Row& benchmark) const {
        if (options_.metric.empty()) {
            return default_metrics(benchmark);
        }
        return {metric_named(options_.metric, options_.higher_is_better)};
    }

    ComparedRow& add_row(const std::string& benchmark, const Metric& metric, Verdict verdict,
                         bool is_first = true) {
        return comparison_.rows.emplace_back(
            ComparedRow{.name = row_name(benchmark, metric, is_first),
                        .benchmark = benchmark,
                        .metric = metric.name,
                        .verdict = verdict,
                        .kind = metric.kind});
    }

    /// If the base fails there too, the benchmark was not written for long runs.
    [[nodiscard]] std::string why_only_new_fails_sustained(const std::string& name) const {
        const Row* const base = sustained_base_.find(name);
        const Row* const next = sustained_next_.find(name);
        return base != nullptr && next != nullptr && base->is_measured() &&
                       next->status == Status::failed
                   ? next->reason
                   : "";
    }

    void add_benchmark(const Row* base, const Row& next) {
        const std::vector<Metric> metrics = metrics_of(next);
        const Metric& first = metrics.front();
        if (next.status == Status::failed) {
            add_row(next.name, first, Verdict::failed).note = next.reason;
        } else if (!next.is_measured()) {
            add_row(next.name, first, Verdict::not_comparable).note = "skipped: " + next.reason;
        } else if (const std::string why = why_only_new_fails_sustained(next.name); !why.empty()) {
            add_row(next.name, first, Verdict::failed).note = "in a sustained run, " + why;
        } else if (base == nullptr) {
            add_row(next.name, first, Verdict::added).next = median_plain(read_metric(first, next));
        } else if (!base->is_measured()) {
            ComparedRow& row = add_row(next.name, first, Verdict::not_comparable);
            row.next = median_plain(read_metric(first, next));
            row.note = (base->status == Status::failed ? "failed in the base: "
                                                       : "skipped in the base: ") +
                       base->reason;
        } else {
            for (const Metric& metric : metrics) {
                add_metric(*base, next, metric, &metric == &first);
            }
        }
    }

    void add_metric(const Row& base, const Row& next, const Metric& metric, bool is_first) {
        const std::vector<Reading> before = read_metric(metric, base);
        const std::vector<Reading> after = read_metric(metric, next);
        const std::size_t processes = std::min(before.size(), after.size());
        const bool is_tail = metric.kind == Metric::Kind::tail;
        const bool is_nothing = median_plain(before) == 0 && median_plain(after) == 0;
        if (!is_first && (processes < (is_tail ? 2 : 1) || is_nothing)) {
            return;
        }
        ComparedRow& row = add_row(next.name, metric, Verdict::not_comparable, is_first);
        row.base = median_plain(before);
        row.next = median_plain(after);
        row.processes = processes;
        if (processes == 0) {
            row.note = fmt::format("{} is unavailable", metric.name);
            return;
        }
        Pending& pending = pending_.emplace_back(
            Pending{comparison_.rows.size() - 1,
                    sides_.are_commands ? weigh_typical_runs(before, after)
                                        : weigh(judged_of(before), judged_of(after), sides_.paired),
                    options_.threshold, noise_margin(), why_not_comparable(next, metric)});
        std::tie(row.base, row.next) =
            figures_between(metric, before, after, pending.evidence.difference.value);
        if (is_tail) {
            pending.margin = std::numeric_limits<double>::infinity();
        } else if (metric.kind == Metric::Kind::count) {
            pending.margin = metric.resolution / std::max(row.base, metric.knee);
            pending.threshold = std::max(options_.threshold, pending.margin);
            pending.why_not_comparable.clear();
        } else if (metric.is_overhead() && has_overhead(base.counters) &&
                   has_overhead(next.counters)) {
            const OverheadEvidence overheads = weigh_overheads(base, next, sides_.paired);
            row.base = overheads.base_ns;
            row.next = overheads.next_ns;
            pending.evidence = overheads.evidence;
            pending.threshold = std::max(options_.threshold, overheads.layout);
            const OverheadScale scale = scale_of(base, row.base);
            row.is_overhead = true;
            // The margin is a share of the whole workload's time, which is what processes differ
            // by.
            pending.margin *= scale.workload_ns / scale.overhead_ns;
        }
        if (metric.kind == Metric::Kind::time) {
            add_sustained({&base, &next}, metric, row, pending);
        }
    }

    /// Also sets how seldom a cost may come and still be seen.
    std::optional<SustainedEvidence> weigh_bursts(const RowPair& brief, const Metric& metric,
                                                  ComparedRow& row) const {
        if (sides_.are_commands) {
            row.longest_gap_ns = longest_gap_among_runs_ns(*brief[1]);
            return weigh_all_runs(metric, *brief[0], *brief[1]);
        }
        const RowPair runs{sustained_base_.find(row.benchmark),
                           sustained_next_.find(row.benchmark)};
        const std::optional<SustainedEvidence> sustained =
            runs[0] != nullptr && runs[1] != nullptr ? weigh_sustained(metric, brief, runs)
                                                     : std::nullopt;
        const RowPair& longest = sustained ? runs : brief;
        row.longest_gap_ns = std::fmin(unbroken_ns(*longest[0]), unbroken_ns(*longest[1]));
        return sustained;
    }

    void add_sustained(const RowPair& brief, const Metric& metric, ComparedRow& row,
                       Pending& pending) const {
        const std::optional<SustainedEvidence> sustained = weigh_bursts(brief, metric, row);
        if (!sustained) {
            const auto has_bursts = [](const Row* side) { return (*side)[counter::burst_ns] > 0; };
            row.note = std::ranges::any_of(brief, has_bursts) ? "the cost comes in bursts" : "";
            return;
        }
        if (!sustained->is_shown) {
            pending.may_have_bursts = sustained->disagreement > 1;
            row.detectable_in_bursts = sustained->tolerance * (1 + sustained->disagreement);
            return;
        }
        Uncertain& difference = pending.evidence.difference;
        row.note =
            note_on_means(sustained->is_dearer, std::expm1(difference.value), sides_.are_commands);
        row.base = sustained->figures[0];
        row.next = sustained->figures[1];
        row.sustained_runs = sustained->runs;
        // A build that does away with bursts may well do more work between them.
        const bool has_lost_bursts = sustained->is_dearer && sustained->is_steady[1];
        if (!has_lost_bursts || row.next > row.base) {
            pending.between_bursts = diluted(pending.evidence, sustained->steady_share);
        }
        difference = sustained->difference + Uncertain{0, difference.error, difference.freedom};
    }

    [[nodiscard]] double noise_margin() const {
        return options_.noise.value_or(sides_.paired ? std::numeric_limits<double>::infinity()
                                                     : usual_noise);
    }

    [[nodiscard]] std::string why_not_comparable(const Row& benchmark, const Metric& metric) const {
        if (other_machine_) {
            return "another CPU";
        }
        if (comparison_.is_distrusted && is_time(metric.name)) {
            return "a self-check failed";
        }
        const bool is_wall =
            metric.name != "cpu_time" || benchmark.name.find("/process_time") != std::string::npos;
        return threads_differ_ && benchmark.is_threaded && is_wall
                   ? "Google Benchmark 1.9.0 changed how threads are timed"
                   : "";
    }

    void judge_all() {
        const auto lacks_value = [](const ComparedRow& row) {
            return std::isnan(row.base) && std::isnan(row.next);
        };
        if (!options_.metric.empty() && sides_.unreached.empty() &&
            std::ranges::all_of(comparison_.rows, lacks_value) &&
            std::ranges::count(comparison_.rows, Verdict::failed, &ComparedRow::verdict) <
                std::ssize(comparison_.rows)) {
            throw std::runtime_error{
                fmt::format("--metric {}: no benchmark has a value for it", options_.metric)};
        }
        require_direction(options_.metric, options_.higher_is_better);
        // A count does not depend on chance, and so takes no share of the false alarms.
        const auto by_chance =
            static_cast<std::size_t>(std::ranges::count_if(pending_, [&](const Pending& pending) {
                return comparison_.rows[pending.row].kind != Metric::Kind::count;
            }));
        // Sustained runs are too few to carry a share of every row's, so they have their own.
        const auto sustained = static_cast<std::size_t>(std::ranges::count_if(
            comparison_.rows, [](const ComparedRow& row) { return row.sustained_runs > 0; }));
        for (const Pending& pending : pending_) {
            const bool is_sustained = comparison_.rows[pending.row].sustained_runs > 0;
            judge_row(pending, is_sustained ? sustained : by_chance);
            judge_between_bursts(pending, by_chance);
        }
    }

    /// Sustained runs are too rough to show a small change. Where they leave it open, the short
    /// pairs may still show that the work between the bursts is slower.
    void judge_between_bursts(const Pending& pending, std::size_t rows) {
        ComparedRow& row = comparison_.rows[pending.row];
        if (!pending.between_bursts || !row.change || row.verdict != Verdict::inconclusive) {
            return;
        }
        const Change steady =
            judge_change(*pending.between_bursts, rows, pending.threshold, pending.margin);
        if (steady.verdict != Verdict::slower || steady.share.value > row.change->share.high) {
            return;
        }
        row.note = note_on_steady_change(row.change->share, sides_.are_commands);
        row.detectable_in_bursts = row.change->detectable;
        row.next = row.base * (1 + steady.share.value);
        set_change(row, steady);
    }

    static void set_change(ComparedRow& row, const Change& change) {
        row.change = change;
        row.verdict = change.verdict;
    }

    void judge_row(const Pending& pending, std::size_t rows) {
        ComparedRow& row = comparison_.rows[pending.row];
        const bool is_count = row.kind == Metric::Kind::count;
        Change change = judge_change(pending.evidence, rows, pending.threshold, pending.margin);
        // What layout or threads could explain is no change, but it is not shown to be the same. A
        // count's interval is only its resolution, so there the figure itself decides.
        const double value = change.share.value;
        if (std::abs(value) <= pending.threshold) {
            const Estimate known = is_count ? Estimate{value, value, value} : change.share;
            change.verdict = verdict_of(known, options_.threshold) == Verdict::same
                                 ? Verdict::same
                                 : Verdict::inconclusive;
        }
        if (pending.may_have_bursts) {
            row.note = "may have bursts";
            change.verdict = std::min(change.verdict, Verdict::inconclusive);
        }
        set_change(row, change);
        if (!pending.why_not_comparable.empty()) {
            row.note = pending.why_not_comparable;
            row.verdict = Verdict::not_comparable;
        }
        constexpr double notable_drift = 0.1;
        if (row.note.empty() && std::abs(pending.evidence.drift) > notable_drift) {
            row.note = fmt::format("machine {:+.0f}%", 100 * std::expm1(pending.evidence.drift));
        }
        if (row.verdict == Verdict::faster && row.metric.ends_with("_time") &&
            seems_optimised_away(row.base, row.next)) {
            row.note = "probably optimised away";
        }
        if (sides_.paired && !std::isfinite(change.detectable)) {
            warn("some rows got too few pairs of processes to show any change. Raise --budget.");
        }
        if (change.has_margin && !is_count) {
            warn(fmt::format(
                "there are too few processes to measure drift, so intervals are widened by a noise "
                "margin of {:g}% (--noise), and hold only if processes differ by less. {}",
                100 * noise_margin(),
                sides_.paired ? "Raise --budget."
                              : "For finer verdicts use --run, or folders of ten or more runs."));
        }
    }

    void add_instructions() {
        for (ComparedRow& row : comparison_.rows) {
            row.base_instructions = base_.instructions_of(row.name);
            row.next_instructions = next_.instructions_of(row.name);
        }
    }

    const Sides& sides_;
    const CompareOptions& options_;
    Side base_;
    Side next_;
    Side sustained_base_;
    Side sustained_next_;
    bool other_machine_ = false;
    bool threads_differ_ = false;
    std::vector<Pending> pending_;
    std::set<std::string> warned_;
    Comparison comparison_;
};

}  // namespace

Comparison compare(const Sides& sides, const CompareOptions& options) {
    return Comparer{sides, options}.run();
}

}  // namespace tare::harness
