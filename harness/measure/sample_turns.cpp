#include "harness/measure/sample_turns.hpp"

#include <algorithm>
#include <numeric>

#include "harness/measure/floor.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

/// What Trial::time() adds to a turn.
double timer_cost(const Trial& trial) {
    std::vector<double> times(31);
    std::ranges::generate(times, [&] { return trial.time([](Workload&, std::size_t) {}, 0); });
    return median(times);
}

double total(std::span<const double> times) { return std::reduce(times.begin(), times.end()); }

/// How much longer some equal turns took than their median says that they should have.
double excess(const std::vector<double>& times) {
    return times.empty() ? 0 : total(times) - median(times) * static_cast<double>(times.size());
}

}  // namespace

SampleTurns::SampleTurns(const Trial& trial, const Plan& plan, std::mt19937& random)
    : trial_{trial},
      slice_{plan.slice},
      random_{random},
      timer_ns_{timer_cost(trial)},
      floor_{floor_loop()} {
    // No allocation may come between the turns.
    baseline_turns_.reserve(plan.iterations / slice_ + 2);
    floor_turns_.reserve(2 * baseline_turns_.capacity());
}

void SampleTurns::take(std::span<Side> sides, std::size_t iterations) {
    usage_ = trial_.usage();
    for (std::size_t left = iterations; left > 0; left -= std::min(left, slice_)) {
        std::ranges::shuffle(sides, random_);
        for (const Side side : sides) {
            take_turn(side, side == floor ? floor_pairs : std::min(left, slice_));
        }
    }
}

void SampleTurns::take_turn(Side side, std::size_t count) {
    const std::array<Loop, 3> loops{trial_.subject.loop(), trial_.baseline, floor_};
    const double wall_ns = trial_.time(loops.at(side), count) - timer_ns_;
    const CpuUsage after = trial_.usage();
    const double lost_ns = lost_to_machine_ns(wall_ns, usage_, after);
    const double took_ns = wall_ns - lost_ns;
    lost_ns_ += lost_ns;
    time_ns_.at(side) += took_ns;
    count_.at(side) += static_cast<double>(count);
    if (side == subject) {
        subject_cpu_ns_ += after.thread_cpu_ns - usage_.thread_cpu_ns;
    } else if (side == floor) {
        floor_turns_.push_back(took_ns);
    } else if (count == slice_) {
        baseline_turns_.push_back(took_ns);
    }
    usage_ = after;
}

void SampleTurns::clear() {
    lost_ns_ = subject_cpu_ns_ = 0;
    time_ns_ = count_ = {};
    baseline_turns_.clear();
    floor_turns_.clear();
}

double SampleTurns::cpu_share() const {
    return std::clamp(subject_cpu_ns_ / time_ns(subject), 0.0, 1.0);
}

double SampleTurns::lost_share() const { return lost_ns_ / (lost_ns_ + total(time_ns_)); }

double SampleTurns::noise() const {
    const double slow = (excess(baseline_turns_) + excess(floor_turns_)) /
                        (total(baseline_turns_) + total(floor_turns_));
    return std::max(lost_share(), slow);
}

}  // namespace tare::harness
