#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>

#include "profiler/trace/loaded_trace.hpp"

namespace tare::detail {

/// Puts the rows of a GPU profiler's capture together into a trace, in which each range has the
/// time of the kernels that were launched inside it. Rows may come in any order. Those with a time
/// that is missing or makes no sense are counted as skipped.
class Capture {
public:
    using Time = std::optional<std::int64_t>;
    using Thread = std::pair<std::uint32_t, std::uint32_t>;  ///< Process and thread.
    /// A launch and its kernels share one. It holds within a process.
    using Correlation = std::pair<std::uint32_t, std::int64_t>;
    enum class Shape : std::uint8_t { nested, overlapping, mark };

    struct Kernel {
        std::uint32_t process;
        int device;
        std::int64_t stream;
        Correlation correlation;
        std::string_view name;
    };

    /// A range with no `end` is unfinished.
    void add_range(Thread thread, std::string_view message, std::string_view domain, Shape shape,
                   Time start, Time end);
    void add_launch(Thread thread, Correlation correlation, Time start, Time end);
    void add_kernel(const Kernel& kernel, Time start, Time end);
    void name_thread(Thread thread, std::string_view name) { thread_names_[thread] = name; }
    void skip() { ++trace_->known.skipped_events; }

    /// Its times count from `base_unix_ns`.
    std::shared_ptr<const LoadedTrace> finish(std::uint64_t base_unix_ns) &&;

private:
    struct Launch {
        Thread thread;
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::int64_t kernel_ns = 0;
        int device = -1;  ///< Negative if it launched no kernel.
    };
    struct Launched {
        Correlation correlation;
        int device;
        std::size_t track;
        std::int64_t start_ns;
        std::int64_t length_ns;
    };

    bool accept(Time start, Time end);
    std::size_t track_of(Thread thread);
    void link_kernels();
    void attribute();
    Extras& extras_of(Span& span);

    std::shared_ptr<LoadedTrace> trace_ = std::make_shared<LoadedTrace>();
    std::map<Thread, std::size_t> tracks_;
    std::map<Thread, std::string> thread_names_;
    std::map<std::tuple<std::uint32_t, int, std::int64_t>, std::size_t> lanes_;
    std::map<Correlation, Launch> launches_;
    std::vector<Launched> kernels_;
    std::optional<std::int64_t> first_ns_;
    std::int64_t last_ns_ = std::numeric_limits<std::int64_t>::min();
};

}  // namespace tare::detail
