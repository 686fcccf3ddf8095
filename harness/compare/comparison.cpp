#include "harness/compare/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/runs/metric.hpp"
#include "harness/runs/platform.hpp"

namespace tare::harness {
namespace {

using ByName = std::map<std::string, Benchmark>;

ByName by_name(const std::vector<Results>& processes) {
    ByName found;
    for (const Benchmark& benchmark : benchmarks_of(processes)) {
        found.emplace(benchmark.name, benchmark);
    }
    return found;
}

double instructions_in(const ByName& side, const std::string& name) {
    const auto found = side.find(name);
    return found == side.end()
               ? no_figure
               : median_plain(
                     read_metric({"instructions_per_range", Metric::Kind::count}, found->second));
}

class Comparer {
public:
    Comparer(const Sides& sides, const CompareOptions& options)
        : sides_{sides}, options_{options}, base_{by_name(sides.base)} {
        check_platforms();
    }

    Comparison run() && {
        std::set<std::string> in_next;
        for (const Benchmark& next : benchmarks_of(sides_.next)) {
            const auto base = base_.find(next.name);
            add_benchmark(base != base_.end() ? &base->second : nullptr, next);
            in_next.insert(next.name);
        }
        for (const Benchmark& base : benchmarks_of(sides_.base)) {
            if (!in_next.contains(base.name)) {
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
        double margin;
        std::string why_not_comparable;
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

    [[nodiscard]] std::vector<Metric> metrics_of(const Benchmark& benchmark) const {
        if (options_.metric.empty()) {
            return default_metrics(benchmark.first());
        }
        Metric metric = metric_named(options_.metric);
        metric.higher_is_better = metric.higher_is_better || options_.higher_is_better;
        return {metric};
    }

    ComparedRow& add_row(const std::string& benchmark, const Metric& metric, Verdict verdict,
                         bool is_first = true) {
        return comparison_.rows.emplace_back(
            ComparedRow{row_name(benchmark, metric, is_first), benchmark, metric.name, verdict});
    }

    void add_benchmark(const Benchmark* base, const Benchmark& next) {
        const std::vector<Metric> metrics = metrics_of(next);
        const Metric& first = metrics.front();
        if (const Entry* const trouble = next.trouble()) {
            add_row(next.name, first,
                    trouble->is_skipped ? Verdict::not_comparable : Verdict::failed)
                .note = (trouble->is_skipped ? "skipped: " : "") + trouble->error;
        } else if (first.paired != nullptr &&
                   median_plain(read_metric({"dropped", Metric::Kind::count}, next)) > 0) {
            add_row(next.name, first, Verdict::failed).note =
                "it dropped ranges, and so timed the wrong path";
        } else if (base == nullptr) {
            add_row(next.name, first, Verdict::added).next = median_plain(read_metric(first, next));
        } else if (const Entry* const before = base->trouble()) {
            ComparedRow& row = add_row(next.name, first, Verdict::not_comparable);
            row.next = median_plain(read_metric(first, next));
            row.note = (before->is_skipped ? "skipped in the base: " : "failed in the base: ") +
                       before->error;
        } else {
            for (const Metric& metric : metrics) {
                add_metric(*base, next, metric, &metric == &first);
            }
        }
    }

    void add_metric(const Benchmark& base, const Benchmark& next, const Metric& metric,
                    bool is_first) {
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
        const bool is_count = metric.kind == Metric::Kind::count;
        const double margin = is_tail ? std::numeric_limits<double>::infinity() : options_.noise;
        pending_.push_back(
            {comparison_.rows.size() - 1, weigh(judged_of(before), judged_of(after), sides_.paired),
             is_count ? 0 : margin, is_count ? "" : why_not_comparable(next, metric)});
    }

    [[nodiscard]] std::string why_not_comparable(const Benchmark& benchmark,
                                                 const Metric& metric) const {
        if (other_machine_) {
            return "another CPU";
        }
        const bool is_wall =
            metric.name != "cpu_time" || benchmark.name.find("/process_time") != std::string::npos;
        return threads_differ_ && benchmark.first().is_threaded && is_wall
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
        for (const Pending& pending : pending_) {
            ComparedRow& row = comparison_.rows[pending.row];
            const Change change =
                judge_change(pending.evidence, pending_.size(), options_.threshold, pending.margin);
            row.change = change;
            row.note = pending.why_not_comparable;
            row.verdict = row.note.empty() ? change.verdict : Verdict::not_comparable;
            if (row.verdict == Verdict::faster && row.metric.ends_with("_time") &&
                row.next < std::max(row.base / 1000, std::min(1.0, row.base / 4))) {
                row.note = "probably optimised away";
            }
            if (change.has_margin) {
                warn(fmt::format(
                    "there are too few processes to measure drift, so intervals are widened by a "
                    "noise "
                    "margin of {:g}% (--noise), and hold only if processes differ by less. {}",
                    100 * options_.noise,
                    sides_.paired
                        ? "Raise --budget."
                        : "For finer verdicts use --run, or folders of ten or more runs."));
            }
        }
    }

    void add_instructions() {
        const ByName base = by_name(sides_.paired ? sides_.base_counted : sides_.base);
        const ByName next = by_name(sides_.paired ? sides_.next_counted : sides_.next);
        for (ComparedRow& row : comparison_.rows) {
            row.base_instructions = instructions_in(base, row.name);
            row.next_instructions = instructions_in(next, row.name);
        }
    }

    const Sides& sides_;
    const CompareOptions& options_;
    ByName base_;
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
