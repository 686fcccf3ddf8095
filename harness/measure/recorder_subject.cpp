#include "harness/measure/recorder_subject.hpp"

#include <algorithm>

#include "profiler/control/settings.hpp"
#include "profiler/decode/recorded_trace.hpp"
#include "profiler/model/summarize.hpp"

namespace tare::harness {

RecorderSubject::RecorderSubject(Loop own_loop, detail::Channel& channel,
                                 const detail::Setup& setup, Hooks hooks)
    : Subject{own_loop}, channel_{channel}, setup_{setup}, hooks_{hooks} {
    setup_.reads_usage = setup_.reads_usage && detail::with_environment({}).thread_usage != false;
    if (!setup_.keeps_newest) {
        setup_.memory_limit = detail::no_memory_limit;  // A sample is bounded by time.
    }
}

RecorderSubject::~RecorderSubject() { detail::discard_session(channel_, epoch_); }

std::size_t RecorderSubject::least_bytes() const {
    // A buffer that is copied when full shows that cost only after it has doubled a few times.
    return setup_.source->replaces_full_block() ? detail::huge_page_bytes : 0;
}

bool RecorderSubject::times_every_range() const {
    // A clock that seldom ticks hardly moves during these reads, even if they are interrupted.
    int moves = 0;
    detail::Ticks last = setup_.clock.now();
    for (int read = 0; read < 1000; ++read) {
        const detail::Ticks now = setup_.clock.now();
        moves += now != std::exchange(last, now) ? 1 : 0;
    }
    return moves > 4;
}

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
    const std::uint32_t own = detail::this_thread_number();
    const detail::SpanCounts counts = detail::count_spans(*trace_, own);
    Recorded recorded{.ranges = counts.ranges - counts.unfinished,
                      .dropped = trace_->progress.losses.ranges};
    std::size_t slack = 0;
    for (const detail::Piece& piece : trace_->pieces) {
        if (piece.thread.number == own) {
            recorded.bytes += piece.block->bytes;
            slack = piece.block->bytes - sizeof(detail::Block) - piece.events.size_bytes();
            recorded.unused_share =
                static_cast<double>(slack) / static_cast<double>(piece.block->bytes);
        }
    }
    recorded.bytes -= slack;
    return recorded;
}

Summary RecorderSubject::summary() const {
    return detail::summarize_source(detail::RecordedTrace{trace_}, {}, false);
}

std::vector<double> RecorderSubject::self_times(const std::vector<Name>& names) const {
    const std::vector<SummaryRow> rows = summary().rows;
    std::vector<double> times;
    times.reserve(names.size());
    for (const Name& name : names) {
        const auto row = std::ranges::find(rows, name.text(), &SummaryRow::name);
        times.push_back(row != rows.end() ? static_cast<double>(row->times().self_ns) : 0);
    }
    return times;
}

Recorded recorded_by_all(const detail::RecordedBlocks& trace) {
    const detail::SpanCounts counts = detail::count_spans(trace);
    Recorded recorded{counts.ranges - counts.unfinished, trace.progress.losses.ranges};
    for (const detail::Piece& piece : trace.pieces) {
        recorded.bytes += sizeof(detail::Block) + piece.events.size_bytes();
    }
    return recorded;
}

std::unique_ptr<RecorderSubject> shipped_subject(Loop loop, const Options& options,
                                                 RecorderSubject::Hooks hooks) {
    return std::make_unique<RecorderSubject>(
        loop, detail::shipped_channel, detail::shipped_setup(options, detail::tsc_unavailable()),
        hooks);
}

}  // namespace tare::harness
