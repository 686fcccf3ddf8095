#include "profiler/control/trace_stream.hpp"

#include <pthread.h>

#include <new>
#include <stdexcept>

#include <tare/detail/time_stamp_counter.hpp>

#include "profiler/base/fault_guard.hpp"
#include "profiler/base/no_cancellation.hpp"
#include "profiler/base/quiet_thread.hpp"
#include "profiler/base/warn.hpp"
#include "profiler/control/settings.hpp"
#include "profiler/control/stream_writing.hpp"
#include "profiler/record/fork_handlers.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

constinit std::atomic<TraceStream*> newest_stream{nullptr};

void add_to_ledger(native::DropLedger& ledger, const Losses& losses) noexcept {
    native::DropCounts& counts = ledger[this_thread_number() % ledger.size()];
    for (const auto& [count, more] : {std::pair{&counts.ranges, losses.ranges},
                                      {&counts.marks, losses.marks},
                                      {&counts.inputs, losses.inputs}}) {
        if (more > 0) {
            std::atomic_ref{*count}.fetch_add(more, std::memory_order_relaxed);
        }
    }
}

}  // namespace

Setup stream_setup(const Options& options) {
    Setup setup = shipped_setup(options, tsc_unavailable());
    if (!options.memory_limit && !setup.keeps_newest && !setup.samples) {
        setup.memory_limit = no_memory_limit;
    }
    return setup;
}

StreamOptions with_stream_settings(StreamOptions options, const Setup& setup) {
    options.starts_paused = read_setting("TARE_PAUSED", parse_switch).value_or(false);
    options.keep_slow = read_setting("TARE_KEEP_SLOW", parse_slow_rule);
    if (options.keep_slow && (setup.samples || setup.keeps_newest)) {
        options.keep_slow.reset();
        warn("TARE_KEEP_SLOW is ignored: ",
             setup.samples ? "a sampled profile has no single calls."
                           : "it cannot be combined with TARE_WHEN_FULL=keep_newest.");
    }
    return options;
}

TraceStream::TraceStream(Channel& channel, Setup setup, StreamOptions options)
    : channel_{channel}, setup_{std::move(setup)}, options_{std::move(options)} {
    setup_.file = this;
    setup_.keeps_one_rate = options_.keep_slow.has_value();
}

TraceStream& TraceStream::start(Channel& channel, Cursor& (*own_cursor)() noexcept, Setup setup,
                                StreamOptions options) {
    [[maybe_unused]] static const int added =
        pthread_atfork(read_switches_before_fork, nullptr, restart_all_in_child);
    auto* const stream = new TraceStream{channel, std::move(setup), std::move(options)};
    stream->older_ = newest_stream;
    while (!newest_stream.compare_exchange_weak(stream->older_, stream)) {
    }
    stream->is_kept_from_children_ = separate_from_children(channel, own_cursor);
    Writing* writing = nullptr;
    stream->has_starter_ = true;
    if (stream->options_.readiness != Readiness::nothing) {
        stream->writing_ = writing = new Writing{*stream};
        writing->create_without_threads();
    }
    {
        // Another thread's first event waits here until the stream knows its epoch.
        const std::lock_guard lock{stream->starting_};
        stream->epoch_ = start_session(channel, stream->setup_);
        if (writing != nullptr) {
            writing->begin();
        }
    }
    if (stream->options_.readiness == Readiness::file_and_threads) {
        stream->start_threads();
        start_sampler_if_due(channel, stream->epoch_);
    }
    return *stream;
}

bool TraceStream::is_own_thread() const noexcept {
    const Writing* const writing = writing_;
    return writing != nullptr && writing->is_own_thread();
}

void TraceStream::start_threads() noexcept {
    const NoCancellation no_cancellation;
    const std::lock_guard lock{starting_};
    if (!needs_threads_) {
        return;
    }
    try {
        const bool had_file = writing_ != nullptr;
        Writing* const writing = had_file ? writing_.load() : new Writing{*this};
        writing_ = writing;
        writing->start_threads();
        writing->start_switch();
        needs_threads_ = false;
        if (!had_file) {
            writing->warn_of_file_moved_aside();
        }
    } catch (const std::exception& error) {
        if (options_.starts_paused) {
            change_if_running(channel_, epoch_,
                              [&](const Session& /*session*/) { pause_session(channel_); });
        }
        needs_threads_ = false;
        warn_unless_redirected(std::string{"this process is not recorded: "} + error.what());
    }
}

void TraceStream::start_threads_from_another() noexcept {
    const NoCancellation no_cancellation;
    // Only the child of a fork has no starter. It has the stacks of its parent's threads to use
    // again, so this one call allocates nothing.
    if (!has_starter_.exchange(true)) {
        const QuietSignals quiet;
        const auto start_all = [](void* argument) -> void* {
            auto& stream = *static_cast<TraceStream*>(argument);
            stream.start_threads();
            start_sampler_if_due(stream.channel_, stream.epoch_);
            return nullptr;
        };
        if (pthread_t starter{}; pthread_create(&starter, nullptr, start_all, this) == 0) {
            pthread_detach(starter);
        }
    }
    // If the starter does need that lock, this event is dropped.
    for (int step = 0; step < 1000 && needs_threads_; ++step) {
        std::this_thread::sleep_for(std::chrono::microseconds{200});
    }
}

bool TraceStream::prepare() noexcept {
    // Starting the threads allocates, and the host's allocator may hold a range.
    const bool is_in_allocator = starting_.is_held_by_this_thread() || is_own_thread();
    const bool may_be_in_allocator = options_.readiness == Readiness::file_and_threads;
    if (needs_threads_ && !is_in_allocator) {
        may_be_in_allocator ? start_threads_from_another() : start_threads();
    }
    // The first event of a recording that starts paused has only just paused it.
    const bool is_first = channel_.epoch.load_relaxed() != off && !has_events_.exchange(true);
    if (Writing* const writing = writing_; is_first && writing != nullptr && writing->has_file()) {
        renew_fault_guard();
        writing->slots().header().has_events = 1;
    }
    return !is_in_allocator && !may_be_in_allocator;
}

Block* TraceStream::take_block(std::size_t bytes) noexcept {
    Writing* const writing = writing_;
    const bool may_wait = !session_mutex.is_held_by_this_thread() && !is_own_thread();
    return writing != nullptr ? writing->slots().take(bytes, may_wait) : nullptr;
}

void TraceStream::give_back(Block& block) noexcept {
    if (Writing* const writing = writing_; writing != nullptr && is_running()) {
        writing->slots().give_back(block);
    }
}

void TraceStream::count_dropped(const Losses& losses) noexcept {
    if (!is_running()) {
        return;  // The event came after the stop.
    }
    add_to_ledger(dropped_, losses);
    if (Writing* const writing = writing_; writing != nullptr && writing->has_file()) {
        add_to_ledger(writing->slots().header().dropped, losses);
    }
}

void TraceStream::note(const SessionProgress& progress) noexcept {
    if (Writing* const writing = writing_; writing != nullptr && writing->has_file()) {
        writing->note(writing->progress_for(progress));
    }
}

Trace TraceStream::read() const {
    Writing* const writing = writing_;
    if (writing == nullptr || !writing->has_file()) {
        throw std::runtime_error{"nothing has been recorded"};
    }
    return writing->read();
}

StreamOutcome TraceStream::finish() {
    if (!is_running()) {
        return {};
    }
    const NoCancellation no_cancellation;
    {
        const std::lock_guard lock{starting_};
        needs_threads_ = false;
    }
    if (Writing* const writing = writing_; writing != nullptr && writing->has_file()) {
        return writing->finish();
    }
    discard_session(channel_, epoch_);
    return {};
}

void TraceStream::read_switches_before_fork() noexcept {
    for (TraceStream* stream = newest_stream; stream != nullptr; stream = stream->older_) {
        Writing* const writing = stream->writing_;
        native::Activity wanted = native::Activity::unknown;
        if (stream->needs_threads_ && stream->is_running() && writing != nullptr &&
            writing->has_file()) {
            renew_fault_guard();
            wanted = std::atomic_ref{writing->slots().header().remote.wanted}.load();
        }
        stream->wanted_before_fork_ = wanted;
    }
}

void TraceStream::restart_all_in_child() noexcept {
    for (TraceStream* stream = newest_stream; stream != nullptr; stream = stream->older_) {
        // Another thread of the parent may have held it.
        new (&stream->starting_) OwnedMutex;
        if (stream->is_running()) {
            if (Writing* const parents = stream->writing_.exchange(nullptr)) {
                parents->ancestors = std::exchange(stream->parents_writing_, parents);
            }
            // A paused child listens for its first event too, to make its file and start its
            // threads.
            const bool is_paused = stream->channel_.epoch.load_relaxed() == off;
            bool& starts_paused = stream->options_.starts_paused;
            starts_paused = is_paused || (starts_paused && stream->needs_threads_);
            if (const native::Activity wanted = stream->wanted_before_fork_;
                wanted != native::Activity::unknown) {
                starts_paused = wanted == native::Activity::paused;
            }
            if (is_paused) {
                const std::lock_guard lock{session_mutex};
                resume_session(stream->channel_);
            }
            stream->dropped_ = {};
            stream->needs_threads_ = true;
            stream->has_starter_ = stream->has_events_ = false;
            stream->options_.keeps_empty_file = false;
        }
    }
}

}  // namespace tare::detail
