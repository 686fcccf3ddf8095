#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

#include "harness/live/pair.hpp"
#include "harness/live/time_limits.hpp"

namespace tare::harness {

/// Benchmarks that share their processes, and what those have reported. The fewer they are, the
/// closer in time a pair's halves lie.
class Batch {
public:
    Batch(std::vector<std::string> names, std::array<bool, 2> in_side, const Patience& patience)
        : task_{std::move(names), patience.least_seconds}, in_side_{in_side}, patience_{patience} {}

    /// One process of each side that has the benchmarks. Returns false if one crashed, hung
    /// or had only errors to report.
    bool run_pair(Programs& programs, const TurnTerms& terms, std::mt19937& random);

    /// After a failed pair: a batch for each benchmark, so that only the culprit is lost. None
    /// if there is only one.
    std::vector<Batch> split();
    /// If it was split, and none of its benchmarks has failed alone in the processes of that side,
    /// adds the pair in which they failed together.
    void keep_unexplained_failure(std::vector<Results>& base, std::vector<Results>& next) const;

    [[nodiscard]] const std::vector<std::string>& names() const { return task_.names; }
    [[nodiscard]] const Patience& patience() const { return patience_; }
    [[nodiscard]] bool is_in(std::size_t side) const { return in_side_.at(side); }
    [[nodiscard]] bool is_done() const { return is_done_; }
    /// One for each pair that was kept.
    [[nodiscard]] std::vector<Results>& results(std::size_t side) { return results_.at(side); }

    /// How much of the time budget it has used.
    double seconds = 0;

private:
    [[nodiscard]] bool has_only_errors(const Results& process) const;
    /// After the first pair. It starts again with longer runs if either side needs them.
    void allow_for_cold_start(Programs& programs);
    std::array<Results, 2> take_last_pair();

    Task task_;
    std::array<bool, 2> in_side_;
    Patience patience_;
    std::array<std::vector<Results>, 2> results_;
    std::array<Results, 2> shared_failure_;
    bool is_done_ = false;
};

}  // namespace tare::harness
