#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/measure/subject.hpp"
#include "harness/runs/run.hpp"

namespace tare::harness {

struct Scenario {
    std::string name;
    std::function<Workload()> make;
};

struct Variant {
    std::string name;
    std::function<std::unique_ptr<Subject>()> make;
    /// Why this machine cannot run it; empty if it can.
    std::string_view unavailable{};
    /// Measures and sets the counters that only this variant has a value for.
    std::function<void(Counters&)> add_counters{};
};

enum class Unit : std::uint8_t { range, call };

/// Variants that are compared with one another. The first is the baseline of them all.
struct Family {
    std::string name;
    std::vector<Scenario> scenarios;
    std::vector<Variant> variants;
    Unit unit = Unit::range;
    /// How much memory a sample fills, at the least.
    std::size_t least_sample_bytes = 0;
};

/// A variant that runs `loop` with no recording.
Variant plain_variant(std::string name, Loop loop);

/// A family that starts with `no_profiler` and with `control`, a second compiled copy of it.
Family profiler_family(std::string name, std::vector<Scenario> scenarios);

/// The scenarios whose names start with `prefix`.
std::vector<Scenario> scenarios_named(std::vector<Scenario> scenarios, std::string_view prefix);

/// `lstm_published` takes seconds an iteration, so it comes only on request.
std::vector<Scenario> standard_scenarios(bool with_published_lstm);

Family ladder_family(const std::vector<Scenario>& scenarios);
Family schema_family(const std::vector<Scenario>& scenarios);
Family selfcheck_family(const std::vector<Scenario>& scenarios);
Family names_family(const std::vector<Scenario>& scenarios);
Family alloc_family(const std::vector<Scenario>& scenarios);
Family clock_family(const std::vector<Scenario>& scenarios);

}  // namespace tare::harness
