#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/schedule.hpp>
#include <tare/summary.hpp>

#include "profiler/base/warn.hpp"

namespace tare {
namespace {

/// Where a step lies in its cycle: the active steps count from 0, and the warm-up comes before
/// them. Absent if the step is not recorded.
std::optional<std::int64_t> index_in_cycle(const Schedule& schedule, std::int64_t step) {
    if (step < schedule.skip_first) {
        return std::nullopt;
    }
    step += (schedule.skip_first_wait ? schedule.wait : 0) - std::int64_t{schedule.skip_first};
    const std::int64_t cycle = std::int64_t{schedule.wait} + schedule.warmup + schedule.active;
    if ((schedule.repeat > 0 && step / cycle >= schedule.repeat) || step % cycle < schedule.wait) {
        return std::nullopt;
    }
    return step % cycle - schedule.wait - schedule.warmup;
}

}  // namespace

ScheduledRecording::ScheduledRecording(const Schedule& schedule, OnTrace on_trace,
                                       const Options& options)
    : schedule_{schedule}, on_trace_{std::move(on_trace)}, options_{options} {
    if (schedule.active < 1 ||
        std::min({schedule.wait, schedule.warmup, schedule.repeat, schedule.skip_first}) < 0 ||
        !on_trace_) {
        throw std::invalid_argument{
            "tare: a schedule needs at least one active step, no negative count, and a callback."};
    }
    begin_step();
}

ScheduledRecording::~ScheduledRecording() {
    span_.end();
    try {
        if (const auto step_index = index_in_cycle(schedule_, step_);
            recording_ && step_index >= 0) {
            // A loop that ends in step() leaves a step begun, which is no trace on its own.
            const Trace trace = recording_->stop();
            if (step_index > 0 || summarize(trace).total.calls > 1) {
                on_trace_(trace);
            }
        }
    } catch (const std::exception& error) {
        detail::warn("the last scheduled trace was lost: ", error.what());
    } catch (...) {
        detail::warn("the last scheduled trace was lost: its callback threw.");
    }
}

void ScheduledRecording::step() {
    span_.end();
    const std::optional<std::int64_t> ended = index_in_cycle(schedule_, step_++);
    std::optional<Trace> trace;
    if (recording_ && ended == schedule_.active - 1) {
        trace = recording_->stop();
    }
    if (trace || ended == -1) {
        recording_.reset();
    }
    try {
        if (trace) {
            on_trace_(*trace);
            trace.reset();
        }
    } catch (...) {
        begin_step();
        throw;
    }
    begin_step();
}

void ScheduledRecording::begin_step() {
    if (index_in_cycle(schedule_, step_)) {
        if (!recording_) {
            recording_.emplace(options_);
        }
        // Not a range: step() is often called inside a scope that began during the step.
        span_ = AsyncSpan{fmt::format("ProfilerStep#{}", step_)};
    }
}

}  // namespace tare
