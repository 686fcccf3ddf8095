#include "harness/judge/sustained.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "harness/judge/machine_speed.hpp"
#include "harness/judge/overhead_change.hpp"
#include "harness/judge/pooling.hpp"
#include "harness/stats/bursts.hpp"
#include "harness/stats/verdict.hpp"

namespace tare::harness {
namespace {

/// One side's short figure, and what each sustained run adds to it. More is worse.
struct SideCosts {
    double level = 0;
    double tolerance = 0;
    std::vector<Excess> runs{};
};

struct Costs {
    std::array<SideCosts, 2> sides{};
    /// See log_with_knee().
    double knee = 0;
};

/// The entry that stands for a process: its first repetition, or its mean.
const Entry* first_measured(const Repetitions& process) {
    const auto found = std::ranges::find_if(process, [](const Entry& entry) {
        return entry.error.empty() && (entry.aggregate.empty() || entry.aggregate == "mean");
    });
    return found != process.end() ? &*found : nullptr;
}

/// Our own programs have set each run against short samples of its own process.
Costs overhead_costs(const RowPair& brief, const RowPair& sustained) {
    const OverheadEvidence overheads = weigh_overheads(*brief[0], *brief[1], true);
    const double floor_ns = (*brief[0])[counter::floor_ns];
    const double baseline_ns = baseline_per_range_ns(brief[0]->counters);
    Costs costs{.knee = scale_of(*brief[0], 0).overhead_ns};
    for (const std::size_t index : {0U, 1U}) {
        SideCosts& side = costs.sides.at(index);
        side.level = index == 0 ? overheads.base_ns : overheads.next_ns;
        side.tolerance = burst_tolerance_ns(side.level, baseline_ns, floor_ns);
        for (const Repetitions& process : sustained.at(index)->processes) {
            const Entry* const run = first_measured(process);
            if (run != nullptr && (*run)[counter::sustained_for_ns] > 0) {
                side.runs.push_back({(*run)[counter::sustained_ns] - (*run)[counter::overhead_ns],
                                     (*run)[counter::sustained_for_ns]});
            }
        }
    }
    return costs;
}

std::optional<ProbedFigure> probed_figure(const Metric& metric, const Repetitions& process) {
    const std::optional<Reading> reading = read_process(metric, process);
    const Entry* const entry = first_measured(process);
    if (!reading || entry == nullptr) {
        return std::nullopt;
    }
    const double lost_share = metric.name == "real_time" ? entry->surroundings.lost_share : 0;
    return ProbedFigure{reading->judged.value + std::log1p(-lost_share),
                        entry->surroundings.probes_ns};
}

double cpu_share_of(const Row& row) {
    const double share = median_plain(read_metric({"cpu_time"}, row)) / row.real_time_ns;
    return std::isfinite(share) ? std::clamp(share, 0.0, 1.0) : 0;
}

/// A neighbour on the core slows some code far more than it slows the probe. So the tolerance grows
/// with what the probes left unexplained, and with the `slowdowns` that were taken off the runs.
double tolerated_share(const SpeedModel& model, const std::vector<double>& slowdowns) {
    constexpr double least = 0.05;
    const double taken_off = std::reduce(slowdowns.begin(), slowdowns.end()) /
                             std::max(1.0, static_cast<double>(slowdowns.size()));
    return std::max({least, 1.5 * model.unexplained_share(), taken_off / 2});
}

/// Another program's runs are brought to one speed of the machine by the probes beside them.
Costs plain_costs(const Metric& metric, const RowPair& brief, const RowPair& sustained) {
    std::array<std::vector<ProbedFigure>, 2> figures;
    for (const std::size_t index : {0U, 1U}) {
        for (const Repetitions& process : brief.at(index)->processes) {
            if (std::optional<ProbedFigure> figure = probed_figure(metric, process)) {
                figures.at(index).push_back(std::move(*figure));
            }
        }
    }
    Costs costs{.knee = std::numeric_limits<double>::min()};
    if (figures[0].empty() || figures[1].empty()) {
        return costs;
    }
    const SpeedModel model{figures, cpu_share_of(*brief[0])};
    std::vector<double> slowdowns;
    for (const std::size_t index : {0U, 1U}) {
        std::vector<double> levels;
        for (const ProbedFigure& figure : figures.at(index)) {
            levels.push_back(model.at_usual_speed(figure));
        }
        SideCosts& side = costs.sides.at(index);
        side.level = std::exp(trimmed_mean(levels));
        const double brief_ns = unbroken_ns(*brief.at(index));
        for (const Repetitions& process : sustained.at(index)->processes) {
            const std::optional<ProbedFigure> figure = probed_figure(metric, process);
            // A benchmark that sets its own length runs no longer for being asked to.
            if (figure && first_measured(process)->timed_ns() > 2 * brief_ns) {
                const double corrected = model.at_usual_speed(*figure);
                slowdowns.push_back(std::max(0.0, figure->judged - corrected));
                side.runs.push_back(
                    {std::exp(corrected) - side.level, first_measured(process)->iterations});
            }
        }
    }
    for (SideCosts& side : costs.sides) {
        side.tolerance = tolerated_share(model, slowdowns) * side.level;
    }
    return costs;
}

Uncertain divided(const Uncertain& uncertain, double divisor) {
    return {uncertain.value / divisor, uncertain.error / divisor, uncertain.freedom};
}

SustainedEvidence weigh_costs(const Costs& costs, bool higher_is_better) {
    std::array<Uncertain, 2> in_tolerances;
    std::array<Uncertain, 2> logarithms;
    std::array<double, 2> figures{};
    for (const std::size_t index : {0U, 1U}) {
        const SideCosts& side = costs.sides.at(index);
        // What the machine's speed does to a run is corrected only so well, however long it is.
        constexpr double known_freedom = 30;
        const Uncertain excess =
            mean_excess(side.runs) + Uncertain{0, 0.4 * side.tolerance, known_freedom};
        const double mean = side.level + excess.value;
        in_tolerances.at(index) = divided(excess, side.tolerance);
        logarithms.at(index) = {log_with_knee(mean, costs.knee),
                                excess.error / std::max(mean, costs.knee), excess.freedom};
        figures.at(index) = higher_is_better ? 1 / mean : mean;
    }
    const auto& [base, next] = in_tolerances;
    const Uncertain apart = divided(next - base, std::numbers::sqrt2);
    // Most code is a little slower in its first milliseconds. If that is so on both sides alike, it
    // is no reason to give up the precision of the short pairs.
    constexpr double cold_tolerances = 4;
    const std::array disagreements{base,
                                   next,
                                   apart,
                                   -apart,
                                   divided(-base, cold_tolerances),
                                   divided(-next, cold_tolerances)};
    const auto is_steady = [](const Uncertain& own, const Uncertain& other) {
        return 4 * std::abs(own.value) < std::abs(other.value);
    };
    return {figures,
            logarithms[1] - logarithms[0],
            std::min(costs.sides[0].runs.size(), costs.sides[1].runs.size()),
            costs.sides[0].tolerance / std::max(costs.sides[0].level, costs.knee),
            std::ranges::max(disagreements, {}, &Uncertain::value).value,
            std::abs(apart.value),
            {is_steady(base, next), is_steady(next, base)},
            half_width(apart, tail_of_95) > std::abs(apart.value) / 3 + 0.5,
            std::ranges::any_of(disagreements,
                                [](const Uncertain& each) { return is_shown_beyond(each, 1); }),
            base.value + next.value > 0,
            std::min(1.0, std::exp(log_with_knee(costs.sides[0].level, costs.knee) -
                                   logarithms[0].value))};
}

}  // namespace

std::optional<SustainedEvidence> weigh_sustained(const Metric& metric, const RowPair& brief,
                                                 const RowPair& sustained) {
    const bool has_overheads = has_overhead(brief[0]->counters) && has_overhead(brief[1]->counters);
    Costs costs;
    if (has_overheads && metric.name == counter::overhead_ns.name) {
        costs = overhead_costs(brief, sustained);
    } else if (!has_overheads && (is_time(metric.name) || metric.higher_is_better)) {
        costs = plain_costs(metric, brief, sustained);
    }
    if (costs.sides[0].runs.empty() || costs.sides[1].runs.empty()) {
        return std::nullopt;
    }
    return weigh_costs(costs, metric.higher_is_better);
}

double unbroken_ns(const Row& row) {
    const Entry* const entry = first_measured(row.processes.front());
    if (entry == nullptr || !entry->aggregate.empty()) {
        return no_figure;
    }
    return has_overhead(entry->counters) ? std::fmax((*entry)[counter::sustained_for_ns],
                                                     entry->timed_ns() / (*entry)[counter::samples])
                                         : entry->timed_ns();
}

}  // namespace tare::harness
