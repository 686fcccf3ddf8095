#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/measure/growth.hpp"
#include "harness/runs/run.hpp"

namespace tare::harness {

struct Scenario {
    std::string name;
    std::function<Workload()> make{};
    /// For a variant with a `pass`, in place of a workload: how much of it there is to do.
    std::size_t size = 0;
};

/// One sample of work that cannot be cut into turns.
struct Pass {
    double time_ns;
    Counters counters;  ///< With `ranges`, and `baseline_ns` if there is a baseline.
};

struct Variant {
    std::string name;
    std::function<std::unique_ptr<Subject>()> make{};
    /// Why this machine cannot run it; empty if it can.
    std::string_view unavailable{};
    /// Measures and sets the counters that only this variant has a value for.
    std::function<void(Counters&)> add_counters{};
    /// In place of `make`. It runs the timed work through `timed`, which returns how long it took.
    std::function<Pass(const Scenario& scenario, const Timed& timed)> pass{};
    std::size_t least_passes = 5;
};

/// Variants that are compared with one another. They share one baseline.
struct Family {
    std::string name;
    std::vector<Scenario> scenarios;
    std::vector<Variant> variants;
    std::string unit = units::range;
    /// Set if the baseline is not the first variant.
    std::string baseline{};
    /// How much memory a sample fills, at the least.
    std::size_t least_sample_bytes = 0;
    /// Why this machine can run none of it; empty if it can. Asked only if a row is selected.
    std::string_view (*unavailable)() = nullptr;
};

/// A variant that runs `loop` with no recording.
Variant plain_variant(std::string name, Loop loop);

/// A family that starts with `no_profiler` and with `control`, a second compiled copy of it.
Family profiler_family(std::string name, std::vector<Scenario> scenarios);

/// The counters of time_growth() and time_each_range() as one pass.
Pass growth_pass(Counters mean, Counters tails, std::size_t ranges);

/// The scenarios whose names start with `prefix`.
std::vector<Scenario> scenarios_named(std::vector<Scenario> scenarios, std::string_view prefix);

/// `empty` and `deep_wide`.
std::vector<Scenario> short_list(std::vector<Scenario> scenarios);

/// `lstm_published` takes seconds an iteration, so it comes only on request.
std::vector<Scenario> standard_scenarios(bool with_published_lstm);

Family ladder_family(const std::vector<Scenario>& scenarios);
Family schema_family(const std::vector<Scenario>& scenarios);
Family selfcheck_family(const std::vector<Scenario>& scenarios);
Family names_family(const std::vector<Scenario>& scenarios);
Family shapes_family(const std::vector<Scenario>& scenarios);
Family threads_family(const std::vector<Scenario>& scenarios);
Family tracer_family(const std::vector<Scenario>& scenarios);
Family kernels_family(const std::vector<Scenario>& scenarios);
Family nvtx_family(const std::vector<Scenario>& scenarios);
Family cuda_family();
Family linkage_family(const std::vector<Scenario>& scenarios);
Family growth_family();
Family export_family();
Family correction_family();
Family alloc_family(const std::vector<Scenario>& scenarios);
Family clock_family(const std::vector<Scenario>& scenarios);

}  // namespace tare::harness
