#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

#include "harness/live/program.hpp"

namespace tare::harness {

/// The base and the new program.
using Programs = std::array<Program, 2>;

/// How long a process may take before it is ended.
struct Patience {
    /// If the other side finished, and took under a tenth of this.
    double least_seconds;
    double most_seconds;
};

/// Benchmarks that share their processes, and what those have reported. The fewer they are, the
/// closer in time a pair's halves lie.
class Batch {
public:
    Batch(std::vector<std::string> names, std::array<bool, 2> in_side, const Patience& patience)
        : task_{std::move(names), patience.least_seconds}, in_side_{in_side}, patience_{patience} {}

    /// One process of each side that has the benchmarks. Returns false if one crashed, hung
    /// or had only errors to report.
    bool run_pair(Programs& programs, const TurnTerms& terms, std::mt19937& random);

    /// After such a pair: a batch for each benchmark, so that only the culprit is lost. None
    /// if there is only one.
    std::vector<Batch> split();

    [[nodiscard]] const std::vector<std::string>& names() const { return task_.names; }
    [[nodiscard]] bool is_in(std::size_t side) const { return in_side_.at(side); }
    [[nodiscard]] bool is_done() const { return is_done_; }
    /// One for each pair that was kept.
    [[nodiscard]] std::vector<Results>& results(std::size_t side) { return results_.at(side); }

    /// How much of the time budget it has used.
    double seconds = 0;

private:
    [[nodiscard]] double probing_seconds() const;
    [[nodiscard]] bool has_only_errors(const Results& process) const;
    void heed_probe();
    void drop_last_pair();

    Task task_;
    std::array<bool, 2> in_side_;
    Patience patience_;
    std::array<std::vector<Results>, 2> results_;
    bool is_done_ = false;
};

}  // namespace tare::harness
