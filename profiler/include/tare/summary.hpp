#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tare/trace.hpp>

namespace tare {

enum class GroupBy : std::uint8_t {
    name,
    shape,   ///< Name and input shapes.
    thread,  ///< Name and thread.
    tree,    ///< Name and the names of all enclosing ranges. A row's children follow it.
    rank,    ///< Name and rank. A name's rows stay together.
    /// Name and the native function that ran directly inside it, in a trace of `tare record
    /// --functions`. A row's calls are its samples, and its self and total time their CPU time.
    function,
};

/// Names ascend, and all else descends.
enum class SortBy : std::uint8_t { name, calls, total, self, mean, p50, p99, max, device };

struct SummaryOptions {
    GroupBy group_by = GroupBy::name;
    SortBy sort_by = SortBy::self;
    /// For reports: show each time as it was corrected and as it was measured.
    bool intervals = false;
    /// Correct nothing, and so sort by the measured times.
    bool raw = false;
    /// Keep only the first so many rows; 0 keeps all. The total still covers every row.
    std::size_t most_rows = 0;
};

struct Times {
    std::int64_t total_ns = 0;  ///< Time inside several calls of one row at once counts once.
    std::int64_t self_ns = 0;   ///< Outside the ranges directly inside.
    std::int64_t mean_ns = 0;   ///< Of the calls' own lengths.
    std::int64_t p50_ns = 0;
    std::int64_t p99_ns = 0;
    std::int64_t max_ns = 0;
};

/// Of those calls of a row that were timed on a device.
struct DeviceTimes {
    std::uint64_t calls = 0;
    std::int64_t total_ns = 0;
    std::int64_t self_ns = 0;  ///< Less the device time of the ranges inside.
};

/// How far sampled times may be from the true ones, with 95% confidence.
struct SamplingError {
    std::int64_t total_ns = 0;
    std::int64_t self_ns = 0;
};

/// How a profile was sampled.
struct Sampling {
    std::uint64_t samples = 0;
    /// The time that one sample stands for, as a mean over the time of the run.
    double interval_ns = 0;
    /// The threads' time in which the sampler could not run. It counts only in the rows' errors.
    std::int64_t unsampled_ns = 0;
};

struct SourceLine {
    std::string file;
    std::uint32_t line = 0;

    auto operator<=>(const SourceLine&) const = default;
};

struct SummaryRow {
    std::string name;
    std::string shape;      ///< With GroupBy::shape.
    std::string thread;     ///< With GroupBy::thread.
    std::string rank;       ///< With GroupBy::rank.
    std::size_t depth = 0;  ///< With GroupBy::tree.
    std::uint64_t calls = 0;
    Times measured;  ///< As the clock read them.
    /// If the trace has a calibration: the estimate of the times with no profiler.
    std::optional<Times> corrected;
    DeviceTimes device;
    /// If any of its calls were sampled. Its quantiles and its longest call are then not known, and
    /// 0.
    std::optional<SamplingError> error{};
    /// The call sites that use its name, in order. A name that is given at run time has none.
    std::vector<SourceLine> sources{};
    /// In a GPU capture: the devices' time in the copies and fills that were launched inside its
    /// calls. It is no part of `device`. The total row has none.
    std::int64_t transfer_ns = 0;
    /// How far the corrected self time may be off.
    std::int64_t self_uncertainty_ns = 0;
    /// The part of its total that is in asynchronous spans, which have no self time.
    std::int64_t asynchronous_ns = 0;
    /// The part of its self time in which the thread did not run, if the summary `has_off_cpu`.
    std::int64_t off_cpu_ns = 0;
    std::string function{};  ///< With GroupBy::function.
    /// False if its quantiles are not known, and 0: it was sampled, or only slow calls were kept.
    bool has_quantiles = true;

    /// The corrected times if there are any, or else the measured ones.
    [[nodiscard]] const Times& times() const { return corrected ? *corrected : measured; }
    /// True if the self time is indistinguishable from overhead. Sampling mode may resolve it.
    [[nodiscard]] bool is_within_uncertainty() const {
        return self_uncertainty_ns > 0 && times().self_ns <= self_uncertainty_ns;
    }
};

/// How much of the run a thread's ranges cover, as the clock read it.
struct ThreadTime {
    std::string thread;
    std::int64_t in_ranges_ns = 0;
    /// The rest of the run, with any time before the thread began or after it exited.
    std::int64_t outside_ns = 0;
};

/// The samples in which one native function was running.
struct FunctionTime {
    std::string function;
    std::uint64_t samples = 0;
    std::int64_t self_ns = 0;  ///< The CPU time that they stand for.
};

/// The values that one counter had.
struct CounterRow {
    std::string name;
    std::string rank;
    std::uint64_t values = 0;
    double min = 0;
    double max = 0;
    double last = 0;
};

/// The work that a loaded file has for one device. A whole CUDA graph counts as one kernel.
struct DeviceKernels {
    std::string rank;
    int device = 0;
    std::uint64_t kernels = 0;
    std::int64_t total_ns = 0;  ///< Of the kernels.
    std::uint64_t copies = 0;
    std::int64_t copy_ns = 0;
    std::uint64_t fills = 0;
    std::int64_t fill_ns = 0;
};

struct Summary {
    std::vector<SummaryRow> rows;
    /// Every call, and the time in any range. It has no mean or quantiles.
    SummaryRow total;
    std::vector<DeviceKernels> devices;
    /// What an empty range cost, if the trace says.
    std::optional<double> range_cost_ns;
    std::uint64_t dropped_ranges = 0;
    std::uint64_t dropped_marks = 0;   ///< Values of counters too.
    std::uint64_t dropped_inputs = 0;  ///< Ranges that are here without theirs.
    std::uint64_t unfinished_ranges = 0;
    std::uint64_t unmatched_ends = 0;
    /// Events of a loaded file that are malformed, or of a kind that tare does not read.
    std::uint64_t skipped_events = 0;
    /// Ranges of a loaded file that overlap another in part, and so count as asynchronous.
    std::uint64_t overlapping_ranges = 0;
    // Ranges with no device time: it could not be read, or their stream was being captured.
    std::uint64_t unresolved_device_ranges = 0;
    std::uint64_t captured_device_ranges = 0;
    /// The time inside ranges for which the ranges within were dropped. It is in no row's self
    /// time.
    std::int64_t unrecorded_ns = 0;
    /// Why its times may mislead, such as that its file is cut off or its clock is unordered.
    std::vector<std::string> warnings{};
    /// Set if the trace was sampled, or is a merge of which a part was.
    std::optional<Sampling> sampling{};
    /// By name.
    std::vector<CounterRow> counters{};
    /// Scopes that ended when they were not their thread's innermost range.
    std::uint64_t ends_out_of_order = 0;
    /// The length of the run, or of the part of it that the trace holds.
    std::int64_t duration_ns = 0;
    /// The threads that have a range, by descending time inside ranges.
    std::vector<ThreadTime> threads{};
    /// How many rows SummaryOptions::most_rows cut off.
    std::size_t rows_left_out = 0;
    /// Whether the threads' time off the CPU was recorded.
    bool has_off_cpu = false;
    /// The part of `duration_ns` for which the recording was paused. It is in no other figure.
    std::int64_t paused_ns = 0;
    /// Whether the trace has samples of native functions, for GroupBy::function.
    bool has_functions = false;
    /// The functions that ran outside all ranges, by descending time.
    std::vector<FunctionTime> outside_functions{};
    /// Whether only slow calls were kept. The rows still count every call.
    bool keeps_only_slow_calls = false;
};

Summary summarize(const Trace& trace, const SummaryOptions& options = {});

}  // namespace tare
