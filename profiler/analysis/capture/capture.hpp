#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>

#include "profiler/analysis/launches.hpp"

namespace tare::detail {

/// Puts the rows of a GPU profiler's capture together into a trace, in which each range has the
/// time of the work that was launched inside it. Rows may come in any order. Those with a time
/// that is missing or makes no sense are counted as skipped.
class Capture {
public:
    using Time = std::optional<std::int64_t>;
    using Thread = std::pair<std::uint32_t, std::uint32_t>;  ///< Process and thread.
    /// A process and a correlation id, which a launch shares with its device work.
    using Correlation = std::pair<std::uint32_t, std::int64_t>;
    enum class Shape : std::uint8_t { nested, overlapping, mark };

    struct Work {
        DeviceWork kind;
        std::uint32_t process;
        int device;
        std::int64_t stream;
        Correlation correlation;
        std::string_view name;
        std::optional<std::int64_t> bytes{};  ///< Of a copy or a fill.
    };

    /// A range with no `end` is unfinished.
    void add_range(Thread thread, std::string_view message, std::string_view domain, Shape shape,
                   Time start, Time end);
    /// Adds a CUDA API call. It is a launch if some device work has the same correlation.
    void add_call(Thread thread, std::string_view name, Correlation correlation, Time start,
                  Time end);
    void add_work(const Work& work, Time start, Time end);
    void name_thread(Thread thread, std::string_view name) { thread_names_[thread] = name; }
    void skip(const std::string& kind, std::uint64_t count = 1) { trace_->skip(kind, count); }

    /// Its times count from `base_unix_ns`.
    std::shared_ptr<const LoadedTrace> finish(std::uint64_t base_unix_ns) &&;

private:
    struct Call {
        Thread thread;
        std::string_view name;
        Launch launch;
    };
    struct Launched {
        DeviceWork kind;
        Correlation correlation;
        int device;
        std::size_t track;
        std::int64_t start_ns;
        std::int64_t length_ns;
    };

    bool accept(Time start, Time end);
    std::size_t track_of(Thread thread);
    void end_unfinished_ranges();
    void link_work();
    void draw_launches();

    std::shared_ptr<LoadedTrace> trace_ = std::make_shared<LoadedTrace>();
    std::map<Thread, std::size_t> tracks_;
    std::map<Thread, std::string> thread_names_;
    std::map<std::tuple<std::uint32_t, int, std::int64_t>, std::size_t> lanes_;
    std::map<Correlation, Call> calls_;
    std::vector<Launched> launched_;
    std::optional<std::int64_t> first_ns_;
    std::int64_t last_ns_ = std::numeric_limits<std::int64_t>::min();
};

}  // namespace tare::detail
