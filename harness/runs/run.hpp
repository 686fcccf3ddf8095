#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tare::harness {

inline constexpr int run_format_version = 1;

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
// Prefixes: of a family's name, and of the names of rows that could not run.
inline constexpr const char* unit_of = "tare_unit/";
inline constexpr const char* baseline_of = "tare_baseline/";
inline constexpr const char* unavailable = "tare_unavailable/";
// The library's own.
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
inline constexpr const char* child = "child range";
}  // namespace units

using Context = std::map<std::string, std::string>;
using Counters = std::map<std::string, double>;

std::string fact_in(const Context& context, const std::string& key,
                    std::string_view otherwise = "");

/// Without the suffix that the library gives every row of ours.
std::string short_name(std::string name);

/// One row as Google Benchmark reports it: a repetition, or an aggregate of them.
struct Entry {
    std::string name;
    std::int64_t position = 0;  ///< In order of registration.
    std::string aggregate;      ///< Empty for a repetition.
    std::string error;
    double real_time_ns = 0;
    Counters counters;
    double cpu_time_ns = 0;
    /// The benchmark chose not to run, and `error` is its reason.
    bool is_skipped = false;
    bool is_threaded = false;
    double iterations = 0;  ///< Of an aggregate, its repetitions.
};

enum class Status : std::uint8_t { measured, failed, unavailable };

/// One variant on one scenario.
struct Row {
    std::string family;
    std::string variant;
    std::string scenario;
    Status status = Status::measured;
    std::string reason;  ///< Why it is not measured.
    double real_time_ns = 0;
    Counters counters;

    [[nodiscard]] std::string name() const { return family + '/' + variant + '/' + scenario; }
    /// NaN if there is no such counter.
    [[nodiscard]] double operator[](const std::string& counter) const;
};

struct Run {
    Context context;
    std::vector<Row> rows;

    [[nodiscard]] std::string fact(const std::string& key,
                                   std::string_view otherwise = "unknown") const;
};

/// Makes one row of each benchmark's repetitions, and adds those that the context lists as
/// unavailable. Throws std::runtime_error if a name is not FAMILY/VARIANT/SCENARIO.
Run make_run(Context context, std::vector<Entry> entries);

}  // namespace tare::harness
