#pragma once

#include <vector>

#include "harness/baselines/no_profiler.hpp"
#include "harness/runner/scenario_lists.hpp"

/// The families of bench_profiler. Each is defined in the file of its name.
namespace tare::harness {

inline constexpr std::string_view without_toolkit = "this was built without the CUDA Toolkit";

Family ladder_family(const std::vector<Scenario>& scenarios);
Family schema_family(const std::vector<Scenario>& scenarios);
Family selfcheck_family(const std::vector<Scenario>& scenarios);
Family names_family(const std::vector<Scenario>& scenarios);
Family events_family(const std::vector<Scenario>& scenarios);
Family shapes_family(const std::vector<Scenario>& scenarios);
Family threads_family(const std::vector<Scenario>& scenarios);
Family tracer_family(const std::vector<Scenario>& scenarios);
Family kernels_family(const std::vector<Scenario>& scenarios);
Family nvtx_family(const std::vector<Scenario>& scenarios);
Family cuda_family(const std::vector<Scenario>& scenarios);
Family linkage_family(const std::vector<Scenario>& scenarios);
Family growth_family(const std::vector<Scenario>& scenarios);
Family accuracy_family(const std::vector<Scenario>& scenarios);
Family export_family(const std::vector<Scenario>& scenarios);
Family correction_family(const std::vector<Scenario>& scenarios);
Family alloc_family(const std::vector<Scenario>& scenarios);
Family clock_family(const std::vector<Scenario>& scenarios);

}  // namespace tare::harness
