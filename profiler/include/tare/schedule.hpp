#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include <tare/async_span.hpp>
#include <tare/recording.hpp>

namespace tare {

/// After `skip_first` steps, each cycle waits, warms up and then records.
struct Schedule {
    int wait = 0;
    int warmup = 0;  ///< Recorded and thrown away, so that the active steps find warm blocks.
    int active = 1;
    int repeat = 0;  ///< Cycles; 0 is for ever.
    int skip_first = 0;
    bool skip_first_wait = false;  ///< The first cycle does not wait.
};

/// Records some steps of a loop. Step 0 begins at construction.
class ScheduledRecording {
public:
    using OnTrace = std::function<void(const Trace& trace)>;

    /// Throws std::invalid_argument unless `active` is positive and nothing is negative.
    ScheduledRecording(const Schedule& schedule, OnTrace on_trace, const Options& options = {});
    ScheduledRecording(const ScheduledRecording&) = delete;
    ScheduledRecording& operator=(const ScheduledRecording&) = delete;
    /// Hands over what an unfinished cycle has recorded.
    ~ScheduledRecording();

    /// Ends a step and begins the next. Calls `on_trace` if that ends a cycle.
    void step();

private:
    void begin_step();

    Schedule schedule_;
    OnTrace on_trace_;
    Options options_;
    std::int64_t step_ = 0;
    std::optional<Recording> recording_;
    AsyncSpan span_;
};

}  // namespace tare
