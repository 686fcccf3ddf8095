#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "harness/live/command.hpp"
#include "harness/live/cost/profile_shares.hpp"
#include "harness/live/cost/variants.hpp"

namespace tare::harness {

/// One run of the program that counts.
struct CostSample {
    std::size_t round;
    /// Its written bytes include the traces.
    Usage usage;
    /// Those that were dropped are among them.
    double ranges = 0;
    double dropped_ranges = 0;
};

/// All that was measured of one variant.
struct VariantRuns {
    CostVariant variant;
    std::vector<CostSample> samples{};
    ProfileShares shares{};
    /// If it is not empty, the variant has no figures.
    std::string failure{};
};

/// Runs a program in one variant, and reads and removes the traces that it leaves.
class VariantRunner {
public:
    VariantRunner(const CostVariant& variant, const std::vector<std::string>& program,
                  const std::string& preparation);

    /// Adds a sample, or sets the failure. tare's warnings about the run go to `warnings`.
    void run(std::size_t round, double most_seconds, std::set<std::string>& warnings);

    VariantRuns runs;

private:
    void read_traces(CostSample& sample);

    ScratchFolder traces_;
    Command command_;
};

}  // namespace tare::harness
