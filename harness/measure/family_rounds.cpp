#include "harness/measure/family_rounds.hpp"

#include <algorithm>

#include "harness/stats/bursts.hpp"
#include "harness/stats/paired.hpp"
#include "harness/system/turns.hpp"

namespace tare::harness {
namespace {

/// The indices that have a turn in `round`, in random order. Index i wants `wanted[i]` turns, which
/// are spread evenly if there are more rounds than that.
std::vector<std::size_t> due_in(std::size_t round, std::size_t rounds,
                                const std::vector<std::size_t>& wanted, std::mt19937& random) {
    std::vector<std::size_t> due;
    for (std::size_t index = 0; index < wanted.size(); ++index) {
        if ((round + 1) * wanted[index] / rounds > round * wanted[index] / rounds) {
            due.push_back(index);
        }
    }
    std::ranges::shuffle(due, random);
    return due;
}

/// How much faster the machine was in a sample than it is at `floor_ns`. A pass is too long for a
/// moment of the floor to speak for it.
double speed_of(const RowSampler& row, const Timing& timing, double floor_ns) {
    return row.row().has_trial() ? floor_ns / timing.floor_ns : 1;
}

/// How many turns of `iterations` each give the tail that is wanted.
std::size_t jitter_turns_of(std::size_t iterations) {
    constexpr std::size_t least_turns = 30;
    // A turn may leave its first iteration out. A plan has at least two.
    const auto turns_for = [&](double probability) {
        return 1 + samples_needed(probability) / std::max<std::size_t>(1, iterations - 1);
    };
    const std::optional<TurnTerms>& terms = turn_terms();
    return terms && !terms->wants_whole_tail ? turns_for(0.99)
                                             : std::max(least_turns, turns_for(0.999));
}

SoughtExcess in_overhead(const Measurement& measurement) {
    const Counters& counters = measurement.counters;
    const double baseline_ns = baseline_per_range_ns(counters);
    return {&SustainedRun::added_excess_ns,
            burst_tolerance_ns(measurement.overhead_ns.value, baseline_ns,
                               counters.at(counter::floor_ns))};
}

SoughtExcess in_baseline(const Measurement& measurement) {
    return {&SustainedRun::subject_excess_ns,
            burst_tolerance_ns(measurement.counters.at(counter::baseline_ns), 0, 0)};
}

void add_to_overhead(const Bursts& bursts, Measurement& measurement) {
    const double excess_ns = bursts.excess_ns.value;
    measurement.counters[counter::sustained_for_ns] = bursts.length_ns;
    measurement.counters[counter::sustained_ns] = measurement.overhead_ns.value + excess_ns;
    if (bursts.are_shown) {
        measurement.counters[counter::burst_ns] = excess_ns;
        measurement.overhead_ns = measurement.overhead_ns + bursts.excess_ns;
    }
}

}  // namespace

FamilyRounds::FamilyRounds(std::span<const RowSpec> rows) {
    for (const RowSpec& row : rows) {
        if (tables_.empty() || tables_.back().rows.back().row().scenario != row.scenario) {
            tables_.emplace_back();
        }
        tables_.back().rows.emplace_back(row, tables_.back().workload);
    }
}

void FamilyRounds::take_rounds(const Effort& effort, const OnProgress& on_progress) {
    std::size_t rounds = 0;
    std::vector<std::vector<std::size_t>> wanted;
    for (Table& table : tables_) {
        wanted.emplace_back();
        for (RowSampler& row : table.rows) {
            row.begin_repetition(effort);
            rounds = std::max(rounds, wanted.back().emplace_back(row.samples_wanted()));
        }
    }
    const auto has_enough = [&](const Table& table) {
        return std::ranges::all_of(table.rows,
                                   [&](const RowSampler& row) { return row.has_enough(effort); });
    };
    for (std::size_t round = 0; round < rounds && !std::ranges::all_of(tables_, has_enough);
         ++round) {
        on_progress(static_cast<double>(round) / static_cast<double>(rounds));
        for (std::size_t table = 0; table < tables_.size(); ++table) {
            for (const std::size_t row : due_in(round, rounds, wanted[table], random_)) {
                wait_for_turn();
                tables_[table].rows[row].take_sample(round, random_);
            }
        }
    }
}

Counters FamilyRounds::take_jitter_turns(Table& table) {
    constexpr std::size_t most_iterations = 300;
    const RowSpec& first = table.rows.front().row();
    if (!first.has_trial()) {
        return {};
    }
    std::vector<RowSampler*> rows;
    std::optional<RowSampler> unselected_baseline;
    if (const Variant& variant = first.family->variants.front(); first.variant != &variant) {
        rows.push_back(&unselected_baseline.emplace(RowSpec{first.family, &variant, first.scenario},
                                                    table.workload));
    }
    for (RowSampler& row : table.rows) {
        rows.push_back(&row);
    }
    const RowSampler& baseline = *rows.front();
    const std::size_t iterations = std::min(baseline.sample_iterations(), most_iterations);
    const std::size_t rounds = jitter_turns_of(iterations);
    for (std::size_t round = 1; round <= rounds; ++round) {
        std::ranges::shuffle(rows, random_);
        for (RowSampler* const row : rows) {
            row->take_jitter_turns({round, rounds, iterations});
        }
    }
    const Spread spread = baseline.error().empty()
                              ? baseline.iteration_times().spread()
                              : Spread{no_figure, no_figure, no_figure, no_figure, no_figure};
    return {{counter::baseline_p50_ns, spread.p50},
            {counter::baseline_p99_ns, spread.p99},
            {counter::baseline_p999_ns, spread.p999},
            {counter::baseline_max_ns, spread.max},
            {counter::baseline_stddev_ns, spread.stddev}};
}

double FamilyRounds::floor_ns() const {
    std::vector<double> floors;
    for (const Table& table : tables_) {
        for (const RowSampler& row : table.rows) {
            std::ranges::transform(row.timings(), std::back_inserter(floors), &Timing::floor_ns);
        }
    }
    return floors.empty() ? no_figure : trimmed_mean(floors);
}

std::vector<Measurement> FamilyRounds::measurements_of(Table& table, double floor_ns) {
    Counters shared = take_jitter_turns(table);
    std::vector<Measurement*> measured;
    std::vector<std::vector<Observation>> added;
    std::vector<double> baselines;
    std::vector<Measurement> measurements;
    measurements.reserve(table.rows.size());
    for (RowSampler& row : table.rows) {
        Counters own = row.finish();
        Measurement& measurement = measurements.emplace_back(Measurement{row.error()});
        if (!row.error().empty()) {
            continue;
        }
        std::vector<double> cpu_shares;
        added.emplace_back();
        for (const Timing& timing : row.timings()) {
            const double speed = speed_of(row, timing, floor_ns);
            added.back().push_back({timing.round, timing.added_ns * speed});
            baselines.push_back(timing.baseline_ns * speed);
            cpu_shares.push_back(timing.cpu_share);
        }
        measurement.counters = std::move(own);
        measurement.iterations = row.iterations();
        measurement.cpu_share = trimmed_mean(cpu_shares);
        measured.push_back(&measurement);
    }
    if (measured.empty()) {
        return measurements;
    }
    shared[counter::baseline_ns] = trimmed_mean(baselines);
    shared[counter::floor_ns] = floor_ns;
    const std::vector<Uncertain> overheads = estimate_paired(added);
    for (std::size_t index = 0; index < measured.size(); ++index) {
        measured[index]->overhead_ns = overheads[index];
        for (const auto& [name, value] : shared) {
            measured[index]->counters[name] = value;
        }
    }
    return measurements;
}

void FamilyRounds::add_bursts(Table& table, const SustainedEffort& effort,
                              std::vector<Measurement>& measurements) {
    double baseline_bursts_ns = 0;
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        RowSampler& row = table.rows[index];
        Measurement& measurement = measurements[index];
        if (!measurement.error.empty()) {
            continue;
        }
        const bool is_baseline = row.row().variant == &row.row().family->variants.front();
        const std::optional<Bursts> bursts = row.find_bursts(
            is_baseline ? in_baseline(measurement) : in_overhead(measurement), effort, random_);
        measurement.error = row.error();
        if (bursts && is_baseline) {
            baseline_bursts_ns = bursts->are_shown ? bursts->excess_ns.value : 0;
        } else if (bursts) {
            add_to_overhead(*bursts, measurement);
        }
        if (effort.follows_up) {
            measurement.counters[counter::known_ns] += row.row().variant->known_burst_ns;
        }
    }
    for (Measurement& measurement : measurements) {
        measurement.counters[counter::baseline_ns] += baseline_bursts_ns;
        measurement.counters[counter::baseline_burst_ns] = baseline_bursts_ns;
    }
}

std::vector<Measurement> FamilyRounds::measure(const Effort& effort,
                                               const OnProgress& on_progress) {
    take_rounds(effort, on_progress);
    on_progress(1);
    const double floor = floor_ns();
    std::vector<Measurement> measurements;
    for (Table& table : tables_) {
        std::vector<Measurement> of_table = measurements_of(table, floor);
        add_bursts(table, effort.sustained, of_table);
        std::ranges::move(of_table, std::back_inserter(measurements));
    }
    return measurements;
}

}  // namespace tare::harness
