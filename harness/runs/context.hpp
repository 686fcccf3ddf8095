#pragma once

#include <map>
#include <string>
#include <string_view>

namespace tare::harness {

inline constexpr int run_format_version = 3;

/// What a run says of itself: its build, its machine and its families.
using Context = std::map<std::string, std::string>;

/// The keys that bench_profiler adds to Google Benchmark's context.
namespace context_key {
inline constexpr const char* format = "tare_format";
inline constexpr const char* commit = "commit";
inline constexpr const char* compiler = "compiler";
inline constexpr const char* compiler_flags = "compiler_flags";
inline constexpr const char* cpu_model = "cpu_model";
inline constexpr const char* kernel = "kernel";
inline constexpr const char* clock_source = "clock_source";
inline constexpr const char* benchmark_version = "benchmark_version";
inline constexpr const char* pinned_cpu = "pinned_cpu";
/// Present only if something about the build or the machine spoils the figures.
inline constexpr const char* caveat = "tare_caveat";
/// Present only if a self-check failed. It says which.
inline constexpr const char* distrust = "tare_distrust";
// Prefixes of a family's name.
inline constexpr const char* unit_of = "tare_unit/";
inline constexpr const char* baseline_of = "tare_baseline/";
inline constexpr const char* incidental = "tare_incidental/";
/// A prefix of the name of a row that could not run.
inline constexpr const char* unavailable = "tare_unavailable/";
// Google Benchmark's own.
inline constexpr const char* caches = "caches";
inline constexpr const char* cpu_count = "num_cpus";
inline constexpr const char* date = "date";
inline constexpr const char* library_version = "library_version";
}  // namespace context_key

/// What a family's rows count as one piece of work.
namespace units {
inline constexpr const char* range = "range";
inline constexpr const char* call = "call";
inline constexpr const char* exported_range = "exported range";
inline constexpr const char* fresh_range = "fresh range";
inline constexpr const char* profiled_range = "profiled range";
inline constexpr const char* observed_range = "observed range";
inline constexpr const char* child = "child range";
}  // namespace units

/// The usual name of a family's baseline, and the name of a second compiled copy of any baseline.
inline constexpr const char* baseline_variant = "no_profiler";
inline constexpr const char* control_variant = "control";
/// A variant that is there to show that the scoring of accuracy finds a known error.
inline constexpr const char* wrong_variant = "wrong_on_purpose";

inline std::string fact_in(const Context& context, const std::string& key,
                           std::string_view otherwise = "") {
    const auto found = context.find(key);
    return found != context.end() ? found->second : std::string{otherwise};
}

}  // namespace tare::harness
