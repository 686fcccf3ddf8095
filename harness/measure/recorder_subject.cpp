#include "harness/measure/recorder_subject.hpp"

#include "profiler/trace/decode.hpp"

namespace tare::harness {

RecorderSubject::RecorderSubject(Loop own_loop, detail::Channel& channel,
                                 const detail::Setup& setup, Hooks hooks)
    : Subject{own_loop}, channel_{channel}, setup_{setup}, hooks_{hooks} {}

RecorderSubject::~RecorderSubject() { detail::stop_session(channel_, epoch_); }

void RecorderSubject::prepare() {
    if (hooks_.prepare != nullptr) {
        hooks_.prepare();
    }
}

void RecorderSubject::start(RefillObserver* observer) {
    setup_.observer = observer;
    epoch_ = detail::start_session(channel_, setup_);
}

void RecorderSubject::stop() { trace_ = detail::stop_session(channel_, epoch_); }

void RecorderSubject::release() {
    trace_.reset();
    if (hooks_.after_release != nullptr) {
        hooks_.after_release();
    }
}

Recorded RecorderSubject::inspect() const {
    const detail::DecodeCounts counts = detail::count_spans(*trace_);
    Recorded recorded{.ranges = counts.ranges - counts.unfinished,
                      .dropped = trace_->dropped_ranges};
    for (const detail::Block* block = trace_->blocks.first(); block != nullptr;
         block = block->next) {
        recorded.bytes +=
            block->next != nullptr ? block->bytes : sizeof(*block) + block->events().size_bytes();
    }
    return recorded;
}

}  // namespace tare::harness
