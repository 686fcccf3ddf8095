#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "profiler/record/back_end.hpp"

namespace tare::detail {

/// Draws a thread's timed ranges again where their devices ran them: one lane for each stream that
/// the thread used, with an arrow from each range.
class DeviceLanes {
public:
    explicit DeviceLanes(std::int64_t origin_ns) : origin_ns_{origin_ns} {}

    /// For every span of the thread, in order. Gives the visitor the host's end of the arrow.
    void add(const Span& host, const DeviceInterval* interval, TraceVisitor& visitor);
    /// After the thread's last span.
    void flush(const ThreadInfo& thread, TraceVisitor& visitor);

private:
    struct Open {
        std::uint32_t host_depth;
        std::int64_t end_ns;
    };
    struct Lane {
        std::vector<std::pair<Span, std::uint64_t>> spans;  ///< With the ids of their arrows.
        std::vector<Open> open;
        std::int64_t earliest_ns = 0;  ///< At which the next span may start.
    };

    std::int64_t origin_ns_;
    std::map<std::pair<int, std::uint32_t>, Lane> lanes_;  ///< By device and stream.
    std::uint64_t arrows_ = 0;
    std::uint32_t lanes_given_ = 0;
};

/// Lanes take their numbers from here on, far above any thread's.
inline constexpr std::uint32_t first_lane_number = 1'000'000'000;

}  // namespace tare::detail
