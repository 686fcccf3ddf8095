#include <stdexcept>

#include <tare/detail/shipped.hpp>
#include <tare/recording.hpp>

#include "profiler/control/whole_run.hpp"
#include "profiler/decode/recorded_trace.hpp"
#include "profiler/record/session.hpp"

namespace tare {
namespace {

Trace trace_of(std::shared_ptr<const detail::RecordedBlocks> data) {
    if (data == nullptr) {
        throw std::logic_error{"tare: this recording has already been stopped."};
    }
    return detail::make_trace(std::move(data));
}

void close_own_forwarded(detail::Epoch epoch) noexcept {
    if (detail::shipped_cursor.epoch() == epoch) {
        detail::close_forwarded(detail::shipped_cursor);
    }
}

}  // namespace

Recording::Recording(const Options& options) : epoch_{detail::start_for_program(options)} {}

Recording::~Recording() {
    close_own_forwarded(epoch_);
    detail::discard_session(detail::shipped_channel, epoch_);
}

Trace Recording::snapshot() const {
    return trace_of(detail::snapshot_session(detail::shipped_channel, epoch_));
}

Trace Recording::stop() {
    close_own_forwarded(epoch_);
    return trace_of(detail::stop_session(detail::shipped_channel, epoch_));
}

}  // namespace tare
