#pragma once

#include <vector>

#include "harness/baselines/no_profiler.hpp"
#include "harness/runner/scenario_lists.hpp"

/// The families of bench_profiler. Each is defined in the file of its name.
namespace tare::harness {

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
Family cuda_family();
Family linkage_family(const std::vector<Scenario>& scenarios);
Family growth_family();
Family accuracy_family();
Family export_family();
Family correction_family();
Family alloc_family(const std::vector<Scenario>& scenarios);
Family clock_family(const std::vector<Scenario>& scenarios);

}  // namespace tare::harness
