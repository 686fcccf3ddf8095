#pragma once

#include "harness/measure/recorder_subject.hpp"
#include "harness/system/scratch_folder.hpp"
#include "profiler/control/trace_stream.hpp"

namespace tare::harness {

/// The shipped push and pop, streaming to a `.tare` file as TARE_TRACE has it do.
class StreamSubject final : public Subject {
public:
    /// The background thread gets the other CPUs, unless it `shares_the_core`.
    explicit StreamSubject(bool shares_the_core,
                           Loop own_loop = &scenarios::iterate<scenarios::PushPopProbe>)
        : Subject{own_loop}, shares_the_core_{shares_the_core} {}

    // Each is as its setting: TARE_PAUSED and TARE_KEEP_SLOW.
    bool starts_paused = false;
    std::optional<detail::SlowRule> keep_slow;

    [[nodiscard]] bool records() const override { return !starts_paused; }
    [[nodiscard]] bool is_profiler() const override { return true; }
    [[nodiscard]] bool grows_by_blocks() const override { return false; }
    void start(RefillObserver* observer) override;
    void stop() override;
    /// Its bytes are the file's.
    [[nodiscard]] Recorded inspect() const override { return recorded_; }

private:
    bool shares_the_core_;
    ScratchFolder folder_;
    detail::TraceStream* stream_ = nullptr;
    Recorded recorded_;
};

}  // namespace tare::harness
