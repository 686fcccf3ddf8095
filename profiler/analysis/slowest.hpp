#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

enum class SlowestBy : std::uint8_t { total, self, device };

struct SlowestOptions {
    std::string name;
    /// With any but `name`, only the slowest call of each group is kept.
    GroupBy group_by = GroupBy::name;
    SlowestBy sort_by = SlowestBy::total;
    std::size_t limit = 10;  ///< 0 is no limit.
    bool raw = false;        ///< Take no overhead off the times.
};

/// All the calls of one name that lie directly inside a slow call.
struct ChildCalls {
    std::string name;
    std::uint64_t calls = 0;
    std::int64_t total_ns = 0;
};

/// The range in which another thread spent the most self time during a slow call.
struct OtherThread {
    std::string thread;
    std::string name;
    std::string parent;        ///< Empty if it had none.
    std::int64_t self_ns = 0;  ///< During the slow call, as the clock read it.
};

struct SlowCall {
    static constexpr std::size_t most_parents = 16;
    static constexpr std::size_t most_children = 8;
    static constexpr std::size_t most_functions = 8;
    static constexpr std::size_t most_other_threads = 8;

    std::int64_t start_ns = 0;
    std::int64_t duration_ns = 0;
    std::int64_t measured_ns = 0;  ///< The duration as the clock read it.
    std::int64_t self_ns = 0;
    std::optional<std::int64_t> device_ns{};
    std::uint64_t descendants = 0;
    std::size_t depth = 0;
    bool unfinished = false;
    std::string thread{};
    std::string rank{};
    std::string shape{};
    /// The nearest ancestors, outermost first.
    std::vector<std::string> parents{};
    /// The children that took the most time, longest first.
    std::vector<ChildCalls> children{};
    std::string id{};
    /// Absent for an asynchronous span, for an unfinished call, and in a trace with no readings.
    std::optional<ThreadUsage> usage{};
    /// The native functions that ran longest inside it, at any depth.
    std::vector<FunctionTime> functions{};
    /// The threads that were longest in one range meanwhile.
    std::vector<OtherThread> meanwhile{};
    // Its thread's.
    std::uint32_t process = 0;
    std::uint32_t thread_number = 0;
};

struct Slowest {
    std::vector<SlowCall> calls;  ///< The slowest first.
    // Of all the calls of the name.
    std::uint64_t call_count = 0;
    std::int64_t total_ns = 0;
    TraceFacts facts;
};

/// It reads the trace once, or twice if that has several threads, and keeps only the open ranges,
/// the names and the result. Throws std::runtime_error if the trace has no timed call of that name,
/// and says what it has instead.
Slowest find_slowest(const TraceSource& trace, const SlowestOptions& options);

}  // namespace tare::detail
