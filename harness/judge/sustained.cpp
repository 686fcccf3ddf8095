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

constexpr double least_tolerated_share = 0.05;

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
    /// How far the runs lie from their sides' levels, in logarithms.
    double scatter = 0;
};

/// Whether a figure is corrected for a busy or slow machine.
enum class Correction : std::uint8_t { none, for_machine };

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

std::optional<ProbedFigure> probed_figure(const Metric& metric, const Repetitions& process,
                                          Correction correction) {
    const std::optional<Reading> reading = read_process(metric, process);
    const Entry* const entry = first_measured(process);
    if (!reading || entry == nullptr) {
        return std::nullopt;
    }
    if (correction == Correction::none) {
        return ProbedFigure{reading->judged.value, {1}};  // As if the machine's speed never varied.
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
    const double taken_off = std::reduce(slowdowns.begin(), slowdowns.end()) /
                             std::max(1.0, static_cast<double>(slowdowns.size()));
    return std::max({least_tolerated_share, 1.5 * model.unexplained_share(), taken_off / 2});
}

double mean_distance(const std::vector<double>& values, double centre) {
    double sum = 0;
    for (const double value : values) {
        sum += std::abs(value - centre);
    }
    return sum / std::max(1.0, static_cast<double>(values.size()));
}

/// The correction brings runs to one speed of the machine by the probes beside them.
Costs costs_with(Correction correction, const Metric& metric, const RowPair& brief,
                 const RowPair& sustained) {
    std::array<std::vector<ProbedFigure>, 2> figures;
    for (const std::size_t index : {0U, 1U}) {
        for (const Repetitions& process : brief.at(index)->processes) {
            if (std::optional<ProbedFigure> figure = probed_figure(metric, process, correction)) {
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
        const double level = trimmed_mean(levels);
        SideCosts& side = costs.sides.at(index);
        side.level = std::exp(level);
        std::vector<double> sustained_levels;
        const double brief_ns = unbroken_ns(*brief.at(index));
        for (const Repetitions& process : sustained.at(index)->processes) {
            const std::optional<ProbedFigure> figure = probed_figure(metric, process, correction);
            // A benchmark that sets its own length runs no longer for being asked to.
            if (figure && first_measured(process)->timed_ns() > 2 * brief_ns) {
                const double corrected = model.at_usual_speed(*figure);
                // Bursts can explain a run that is far dearer, so it counts for little.
                sustained_levels.push_back(std::min(corrected, level + least_tolerated_share));
                slowdowns.push_back(std::max(0.0, figure->judged - corrected));
                side.runs.push_back(
                    {std::exp(corrected) - side.level, first_measured(process)->iterations});
            }
        }
        costs.scatter += mean_distance(levels, level) + mean_distance(sustained_levels, level);
    }
    for (SideCosts& side : costs.sides) {
        side.tolerance = tolerated_share(model, slowdowns) * side.level;
    }
    return costs;
}

/// The costs of another program's row. A time that the program reports itself may be a device's,
/// which a busy host does not slow, and correcting it would make up bursts. Nothing in the results
/// names its clock, so it is left as it is if the runs then agree far better.
Costs plain_costs(const Metric& metric, const RowPair& brief, const RowPair& sustained) {
    Costs corrected = costs_with(Correction::for_machine, metric, brief, sustained);
    if (metric.name == "cpu_time" || brief[0]->name.find(name_suffix) == std::string::npos) {
        return corrected;
    }
    Costs reported = costs_with(Correction::none, metric, brief, sustained);
    return std::move(2 * reported.scatter < corrected.scatter ? reported : corrected);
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
