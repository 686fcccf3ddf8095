#pragma once

#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "harness/measure/burst_search.hpp"
#include "harness/measure/family.hpp"
#include "harness/measure/jitter.hpp"

namespace tare::harness {

/// The minimum amount of measuring per row.
struct Effort {
    double seconds = 0;
    std::size_t iterations = 0;
    SustainedEffort sustained{};
};

/// The figures of a sample that are compared between the rows of a table.
struct Timing {
    std::size_t round;
    double added_ns;     ///< For a unit of work.
    double baseline_ns;  ///< For an iteration.
    double floor_ns;
    double cpu_share;
};

/// Takes one row's samples, whenever its table gives it a turn. The first exception makes the row
/// fail, and from then on it does nothing, so that the other rows can go on.
class RowSampler {
public:
    /// `workload` is made by the first row of the table that needs it.
    RowSampler(const RowSpec& row, std::optional<Workload>& workload);

    [[nodiscard]] const RowSpec& row() const { return row_; }
    /// Empty unless the row has failed.
    [[nodiscard]] const std::string& error() const { return error_; }

    /// Forgets the last repetition, and decides how many samples the next one takes at the most.
    void begin_repetition(const Effort& effort);
    [[nodiscard]] std::size_t samples_wanted() const { return samples_wanted_; }
    /// May be true before the planned number of samples, if the machine has slowed since.
    [[nodiscard]] bool has_enough(const Effort& effort) const;
    void take_sample(std::size_t round, std::mt19937& random);

    /// Absent if the row gets no sustained run, or has failed.
    std::optional<Bursts> find_bursts(const SoughtExcess& sought, const SustainedEffort& effort,
                                      std::mt19937& random);

    /// How many of its iterations make a sample.
    [[nodiscard]] std::size_t sample_iterations() const { return plan_.iterations; }
    /// Takes the turns that are due in `round`, which may be none.
    void take_jitter_turns(const JitterRound& round);

    /// Ends the repetition. Returns the counters that do not depend on the other rows.
    Counters finish();
    [[nodiscard]] const std::vector<Timing>& timings() const { return timings_; }
    [[nodiscard]] double iterations() const { return iterations_; }
    [[nodiscard]] const IterationTimes& iteration_times() const { return iteration_times_; }

private:
    void attempt(const std::function<void()>& step);
    [[nodiscard]] bool is_sustained() const;

    RowSpec row_;
    std::string error_;
    std::unique_ptr<RowTrial> trial_;
    Plan plan_{1, 1};
    std::size_t samples_wanted_ = 0;
    double iterations_ = 0;
    double instrumented_ns_ = 0;
    std::vector<Timing> timings_;
    /// The counters of a bounded number of samples.
    std::vector<Counters> counters_;
    std::vector<double> pass_times_;
    Attribution attribution_;
    IterationTimes iteration_times_;
};

}  // namespace tare::harness
