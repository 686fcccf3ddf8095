#include "harness/measure/row_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "harness/measure/footprint.hpp"
#include "harness/system/turns.hpp"

namespace tare::harness {
namespace {

constexpr std::size_t least_samples = 10;

std::size_t rounded_up(double count) { return static_cast<std::size_t>(std::ceil(count)); }

void add_spread(Counters& counters, const Spread& spread, std::size_t count) {
    counters[counter::p50_ns] = spread.p50;
    counters[counter::p99_ns] = spread.p99;
    counters[counter::p999_ns] = spread.p999;
    counters[counter::max_ns] = spread.max;
    counters[counter::stddev_ns] = spread.stddev;
    counters[counter::jitter_samples] = static_cast<double>(count);
}

/// A row has too few passes for their tail to be a figure that applies.
Spread spread_of_passes(const std::vector<double>& times) {
    const Spread spread = spread_of(times);
    return {std::isnan(spread.p50) ? 0 : spread.p50, 0, 0, spread.max, spread.stddev};
}

}  // namespace

RowSampler::RowSampler(const RowSpec& row, std::optional<Workload>& workload) : row_{row} {
    if (row.has_trial()) {
        attempt([&] {
            trial_ = std::make_unique<RowTrial>(
                row, workload ? *workload : workload.emplace(row.scenario->make()));
            plan_ = make_plan(trial_->trial());
        });
    }
}

void RowSampler::attempt(const std::function<void()>& step) {
    try {
        if (error_.empty()) {
            step();
        }
    } catch (const std::exception& error) {
        error_ = *error.what() != '\0' ? error.what() : "no reason was given";
        trial_.reset();  // Ends any recording that it left running.
    }
}

void RowSampler::begin_repetition(const Effort& effort) {
    // A row whose samples are over this many times the usual length sits some rounds out.
    constexpr double most_stretch = 4;
    const auto iterations = static_cast<double>(effort.iterations);
    const double each_ns = std::max(sample_ns, plan_.length_ns / most_stretch);
    // Half of a sample's iterations are timed, at the least.
    samples_wanted_ =
        row_.has_trial()
            ? std::max({least_samples, rounded_up(effort.seconds * 1e9 / each_ns),
                        rounded_up(2 * iterations / static_cast<double>(plan_.iterations))})
            : std::max(row_.variant->least_passes, effort.iterations);
    iterations_ = 0;
    instrumented_ns_ = 0;
    timings_.clear();
    counters_.clear();
    pass_times_.clear();
    attribution_ = {};
    iteration_times_ = {};
}

bool RowSampler::has_enough(const Effort& effort) const {
    const bool has_had_its_time = row_.has_trial() && timings_.size() >= least_samples &&
                                  instrumented_ns_ >= effort.seconds * 1e9 &&
                                  iterations_ >= static_cast<double>(effort.iterations);
    return !error_.empty() || timings_.size() >= samples_wanted_ || has_had_its_time;
}

void RowSampler::take_sample(std::size_t round, std::mt19937& random) {
    constexpr std::size_t most_kept_counters = 100;
    const Variant& variant = *row_.variant;
    attempt([&] {
        Sample sample = row_.has_trial() ? take_undisturbed_sample(trial_->trial(), plan_, random)
                                         : take_pass([&](const Timed& timed) {
                                               return variant.pass(*row_.scenario, timed);
                                           });
        Counters& counters = sample.counters;
        const double baseline_ns = counters[counter::baseline_ns];
        timings_.push_back({round, (sample.time_ns - baseline_ns) / counters[counter::ranges],
                            baseline_ns, counters[counter::floor_ns], sample.cpu_share});
        iterations_ += sample.iterations;
        instrumented_ns_ += sample.iterations * sample.time_ns;
        if (!row_.has_trial()) {
            pass_times_.push_back(sample.time_ns);
            attribution_.append(sample.attribution);
        }
        if ((timings_.size() - 1) % (1 + samples_wanted_ / most_kept_counters) == 0) {
            if (variant.add_counters) {
                variant.add_counters(counters);
            }
            counters_.push_back(std::move(counters));
        }
    });
}

bool RowSampler::is_sustained() const {
    return trial_ != nullptr && (row_.variant->is_always_sustained ||
                                 (row_.scenario->name == row_.family->sustained_scenario &&
                                  trial_->trial().subject.is_profiler()));
}

std::optional<Bursts> RowSampler::find_bursts(const SoughtExcess& sought,
                                              const SustainedEffort& effort, std::mt19937& random) {
    std::optional<Bursts> bursts;
    if (effort.seconds == 0 || !is_sustained()) {
        return bursts;
    }
    const Trial& trial = trial_->trial();
    const bool has_long_recordings = trial.subject.needs_long_recording() || trial.is_baseline();
    const auto run = [&](double length_ns, bool is_one_recording) {
        wait_for_turn();
        return run_sustained(trial, plan_, length_ns, is_one_recording && has_long_recordings,
                             random);
    };
    attempt([&] { bursts = search_for_bursts(sought, effort, run); });
    return bursts;
}

void RowSampler::take_jitter_turns(const JitterRound& round) {
    while (trial_ != nullptr && iteration_times_.is_due(round)) {
        const Trial& trial = trial_->trial();
        const std::size_t iterations = trial.subject.least_bytes() > 0
                                           ? plan_.iterations
                                           : trial.whole_periods(round.iterations);
        wait_for_turn();
        attempt([&] { iteration_times_.add_recording(trial, plan_, iterations); });
    }
}

Counters RowSampler::finish() {
    Counters counters;
    attempt([&] {
        std::vector<const Counters*> parts;
        parts.reserve(counters_.size());
        for (const Counters& each : counters_) {
            parts.push_back(&each);
        }
        counters = pool_counters(parts);
        counters[counter::samples] = static_cast<double>(timings_.size());
        if (!row_.has_trial()) {
            add_spread(counters, spread_of_passes(pass_times_), pass_times_.size());
            counters[counter::is_profiler] = 1;
            attribution_.add_to(counters);
            return;
        }
        add_spread(counters, iteration_times_.spread(), iteration_times_.count());
        const Footprint footprint = measure_footprint(trial_->trial(), plan_);
        counters[counter::bytes_per_range] = footprint.bytes;
        counters[counter::allocs_per_range] = footprint.allocations;
        counters[counter::page_faults] = 1000 * footprint.faults;
        counters[counter::is_profiler] = trial_->trial().subject.is_profiler() ? 1 : 0;
    });
    return counters;
}

}  // namespace tare::harness
