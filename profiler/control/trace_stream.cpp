#include "profiler/control/trace_stream.hpp"

#include <pthread.h>

#include <new>

#include <tare/detail/time_stamp_counter.hpp>

#include "profiler/base/warn.hpp"
#include "profiler/control/stream_writing.hpp"

namespace tare::detail {
namespace {

constinit std::atomic<TraceStream*> newest_stream{nullptr};

}  // namespace

Setup stream_setup(Options options) {
    if (!options.memory_limit && options.when_full != WhenFull::keep_newest) {
        options.memory_limit = std::size_t{80} << 20;
    }
    return shipped_setup(options, tsc_unavailable());
}

TraceStream::TraceStream(Channel& channel, Setup setup, StreamOptions options)
    : channel_{channel}, setup_{std::move(setup)}, options_{std::move(options)} {
    setup_.source = this;
    setup_.file_block_bytes = LiveFile::slot_bytes;
}

TraceStream& TraceStream::start(Channel& channel, Setup setup, StreamOptions options) {
    [[maybe_unused]] static const int added =
        pthread_atfork(nullptr, nullptr, restart_all_in_child);
    auto* const stream = new TraceStream{channel, std::move(setup), std::move(options)};
    stream->older_ = newest_stream;
    while (!newest_stream.compare_exchange_weak(stream->older_, stream)) {
    }
    const std::lock_guard lock{stream->opening_};
    stream->epoch_ = start_session(channel, stream->setup_);
    try {
        stream->writing_ = stream->options_.waits_for_first_event ? nullptr : new Writing{*stream};
    } catch (...) {
        stream->is_over_ = true;
        discard_session(channel, stream->epoch_);
        throw;
    }
    return *stream;
}

TraceStream::Writing* TraceStream::published() noexcept {
    // Making the file allocates, and the host's allocator may hold a range.
    if (Writing* const writing = published_;
        writing != nullptr || opening_.is_held_by_this_thread()) {
        return writing;
    }
    const std::lock_guard lock{opening_};
    if (is_over_) {
        return nullptr;
    }
    try {
        writing_ = writing_ != nullptr ? writing_ : new Writing{*this};
    } catch (const std::exception& error) {
        warn(error.what());
        is_over_ = true;
        return nullptr;
    }
    writing_->publish();
    return published_ = writing_;
}

Memory TraceStream::acquire(std::size_t /*full_bytes*/) noexcept {
    Writing* const writing = published();
    return writing != nullptr ? writing->file().acquire() : Memory{};
}

void TraceStream::release(Memory memory) noexcept { published_.load()->file().release(memory); }

TraceStream::Writing* TraceStream::stop_writing() noexcept {
    {
        const std::lock_guard lock{opening_};
        is_over_ = true;
    }
    if (writing_ != nullptr) {
        writing_->stop_thread();
    }
    return writing_;
}

StreamOutcome TraceStream::finish(bool even_if_empty) {
    if (even_if_empty) {
        published();
    }
    Writing* const writing = stop_writing();
    if (published_ == nullptr) {
        cancel();
        return {};
    }
    const std::shared_ptr<const RecordedBlocks> rest = stop_session(channel_, epoch_);
    return writing->finish(rest);
}

void TraceStream::cancel() noexcept {
    Writing* const writing = stop_writing();
    discard_session(channel_, epoch_);
    if (writing != nullptr) {
        writing->file().close(false);
    }
}

void TraceStream::restart_all_in_child() noexcept {
    for (TraceStream* stream = newest_stream; stream != nullptr; stream = stream->older_) {
        // Another thread of the parent may have held it.
        new (&stream->opening_) OwnedMutex;
        if (!stream->is_over_ && stream->writing_ != nullptr) {
            stream->parents_writing_ = std::exchange(stream->writing_, nullptr);
            stream->parents_writing_->file().forget();
            stream->published_ = nullptr;
        }
    }
}

}  // namespace tare::detail
