#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "harness/measure/trial.hpp"

namespace tare::harness {

/// Times short turns of a trial's subject, its baseline and the floor. Its times leave out what the
/// machine gave to other programs.
class SampleTurns {
public:
    enum Side : std::uint8_t { subject, baseline, floor };

    SampleTurns(const Trial& trial, const Plan& plan, std::mt19937& random);

    /// Each of `sides` does `iterations`, a slice at a time, in a new order for each slice.
    void take(std::span<Side> sides, std::size_t iterations);
    /// Forgets the turns so far.
    void clear();

    [[nodiscard]] double time_ns(Side side) const { return time_ns_.at(side); }
    [[nodiscard]] double each_ns(Side side) const { return time_ns(side) / count_.at(side); }
    /// The measuring thread's CPU time over the subject's time.
    [[nodiscard]] double cpu_share() const;
    /// The share of the turns' time that the machine gave to other programs.
    [[nodiscard]] double lost_share() const;
    /// The share that went to any interruption. The hypervisor and interrupts may show only as slow
    /// turns of the baseline and the floor.
    [[nodiscard]] double noise() const;
    /// As it was after the last turn.
    [[nodiscard]] const CpuUsage& usage() const { return usage_; }

private:
    void take_turn(Side side, std::size_t count);

    const Trial& trial_;
    std::size_t slice_;
    std::mt19937& random_;
    double timer_ns_;
    Loop floor_;
    CpuUsage usage_;
    double lost_ns_ = 0;
    double subject_cpu_ns_ = 0;
    std::array<double, 3> time_ns_{};
    std::array<double, 3> count_{};
    // The turns that always do the same work.
    std::vector<double> baseline_turns_;
    std::vector<double> floor_turns_;
};

}  // namespace tare::harness
