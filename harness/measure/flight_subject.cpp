#include "harness/measure/flight_subject.hpp"

#include <stdexcept>
#include <string>
#include <utility>

namespace tare::harness {

FullFlightRecorder::FullFlightRecorder(std::size_t memory_limit)
    : RecorderSubject{
          &scenarios::iterate<scenarios::PushPopProbe>, detail::shipped_channel,
          detail::shipped_setup({.memory_limit = memory_limit, .when_full = WhenFull::keep_newest},
                                detail::tsc_unavailable())} {}

void FullFlightRecorder::prepare() {
    observer_ = nullptr;
    RecorderSubject::start(this);
    // Few ranges with long names fill it soonest.
    static const std::string name(4000, 'x');
    filling_ranges_ = 0;
    // It ends as a block begins, so that the sample's blocks hold only the sample's ranges.
    for (taken_bytes_ = 0; taken_bytes_ <= setup().memory_limit; ++filling_ranges_) {
        TARE_RANGE_DYNAMIC(name);
    }
}

Recorded FullFlightRecorder::inspect() const {
    Recorded recorded = RecorderSubject::inspect();
    if (recorded.dropped == 0) {
        throw std::runtime_error{"the flight recorder was not full"};
    }
    recorded.ranges = recorded.ranges + std::exchange(recorded.dropped, 0) - filling_ranges_;
    recorded.bytes = 0;  // It takes no more than it had.
    return recorded;
}

void FullFlightRecorder::refill_begins() noexcept {
    if (observer_ != nullptr) {
        observer_->refill_begins();
    }
}

void FullFlightRecorder::refill_ends(std::size_t bytes) noexcept {
    taken_bytes_ += bytes;
    if (observer_ != nullptr) {
        observer_->refill_ends(bytes);
    }
}

}  // namespace tare::harness
