#include "profiler/control/stream_writing.hpp"

#include <unistd.h>

#include <system_error>

#include <climits>
#include <fmt/format.h>

#include "profiler/base/fault_guard.hpp"
#include "profiler/base/own_descriptors.hpp"
#include "profiler/base/warn.hpp"
#include "profiler/decode/native/native_reader.hpp"
#include "profiler/decode/recorded_trace.hpp"
#include "profiler/formats/chunks.hpp"
#include "profiler/record/rank.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

using namespace std::chrono_literals;
using Condition = LiveFile::Condition;
using std::chrono::nanoseconds;

/// In a virtual machine, waking a thread takes as long as packing a few blocks.
constexpr nanoseconds longest_rest = 50ms;

/// Short enough that a thread of back-to-back ranges, at a byte a nanosecond, fills at most half of
/// the limit meanwhile.
nanoseconds packers_rest(const Setup& setup) {
    return std::min<nanoseconds>(20ms, nanoseconds{setup.memory_limit / 2});
}

/// Names, prologues and the rounding of slots take room beyond the limit.
std::size_t expected_bytes(const Setup& setup) {
    return setup.memory_limit + setup.memory_limit / 8 + (std::size_t{1} << 20);
}

/// A program that drops its privileges before its first range gets no area but this first one.
std::size_t first_area_bytes(const Setup& setup) {
    return setup.keeps_newest ? expected_bytes(setup)
                              : std::min(expected_bytes(setup), std::size_t{64} << 20);
}

std::string first_chunks(const Setup& setup, const StreamOptions& options) {
    std::string chunks;
    TraceFacts facts = facts_of(setup);
    facts.kept_slow = options.keep_slow;
    native::append_chunk(chunks, native::ChunkType::facts, 0, facts);
    native::append_chunk(chunks, native::ChunkType::thread, native::process_lane,
                         ThreadInfo{.process = static_cast<std::uint32_t>(getpid()),
                                    .name = "",
                                    .process_name = options.process_name.substr(0, NAME_MAX)});
    return chunks;
}

}  // namespace

TraceStream::Writing::Writing(TraceStream& stream)
    : stream_{stream},
      slots_{stream, stream.options_.keep_slow ? 0 : expected_bytes(stream.setup_),
             stream.is_kept_from_children_},
      file_{slots_, first_chunks(stream.setup_, stream.options_), first_area_bytes(stream.setup_)},
      names_{stream, stream.channel_},
      switch_{stream, stream.channel_},
      queue_{stream.channel_,
             slots_,
             file_,
             switch_,
             {stream.options_.name_encoding, stream.options_.name_of_thread}} {
    if (const std::optional<SlowRule>& rule = stream.options_.keep_slow) {
        queue_.keep_only_slow_calls(*rule, stream.setup_.memory_limit, stream,
                                    stream.options_.name_encoding);
    }
}

void TraceStream::Writing::create() {
    named_rank_ = rank();
    const NameRequest request = stream_.options_.name();
    file_.create(request, present_progress());
    wanted_name_ = request.wanted;
    name_in_warnings_ = file_.name().file;
    has_file_ = true;
}

void TraceStream::Writing::warn_of_file_moved_aside() const {
    if (const TakenName& name = file_.name(); !name.moved_aside.empty()) {
        warn_unless_redirected(
            fmt::format("{} was from a program that did not finish. It is now {}.",
                        name.file.string(), name.moved_aside.filename().string()));
    }
}

void TraceStream::Writing::create_without_threads() {
    run_with_own_descriptors([this] {
        create();
        file_.close();
    });
    warn_of_file_moved_aside();
}

void TraceStream::Writing::begin() noexcept {
    const Losses dropped = sum_of(stream_.dropped_);
    slots_.header().dropped[0] = {dropped.ranges, dropped.marks, dropped.inputs};
    slots_.header().has_events = stream_.has_events_ ? 1 : 0;
    note_now();
    names_.start();
    switch_.write_again();
    change_if_running(stream_.channel_, stream_.epoch_, [&](const Session& session) {
        stream_.channel_.full.store_relaxed(false);
        for (CallTree* tree = session.sampled.first(); tree != nullptr;
             tree = tree->next_in_session) {
            tree->copy_to(stream_);
        }
    });
}

void TraceStream::Writing::start_threads() {
    try {
        watcher_.start("tare watcher", [this] { return watch(); });
        keeper_.start_apart("tare keeper", [this] { return keep(); });
        // The host waits for this, since its next step may be to give up the right to open the
        // file.
        keeper_.run([this] {
            leave_hosts_descriptors();
            if (!has_file_) {
                create();
                slots_.failure = sum_of(stream_.dropped_).ranges > 0 ? EAGAIN : 0;
                begin();
            } else if (const int error = file_.open()) {
                throw std::system_error{error, std::generic_category()};
            }
            const bool packs = !stream_.setup_.keeps_newest && !stream_.setup_.samples;
            if (packs) {
                // A file of slow calls should look small after a kill too.
                file_.trim_first_area(std::size_t{stream_.options_.keep_slow ? 3U : 16U} << 20);
            }
            is_kept_ = true;
            slots_.set_grower(keeper_);
            if (packs) {
                packer_.start_apart("tare packer", [this] { return pack(); });
            }
        });
    } catch (const std::system_error& error) {
        if (!is_kept_) {
            keeper_.stop();
        }
        if (!has_file_) {
            watcher_.stop();
            throw;
        }
        slots_.failure = error.code().value();
    }
    note_now();
}

void TraceStream::Writing::start_switch() noexcept {
    renew_fault_guard();
    switch_.start(stream_.epoch_, slots_.header().remote, stream_.options_.starts_paused);
}

bool TraceStream::Writing::is_own_thread() const noexcept {
    return keeper_.is_this_thread() || packer_.is_this_thread() || watcher_.is_this_thread();
}

native::Progress TraceStream::Writing::progress_for(const SessionProgress& session) const noexcept {
    native::Progress progress{.start = session.start,
                              .now = session.now,
                              .start_unix_ns = session.start_unix_ns,
                              .losses = session.losses,
                              .unmatched_ends = session.stray_ends,
                              .rank = known_rank().value_or(-1),
                              .samples = session.samples,
                              .name_encoding = stream_.options_.name_encoding,
                              .keeps_newest = stream_.setup_.keeps_newest ? 1U : 0U,
                              .is_sampled = stream_.setup_.samples ? 1U : 0U,
                              .discards = session.discards,
                              .failure = static_cast<std::uint32_t>(slots_.failure),
                              .restarts = stream_.setup_.samples ? 0 : restarts_.load()};
    progress.losses.ranges += queue_.lost_ranges();
    return progress;
}

native::Progress TraceStream::Writing::present_progress() const noexcept {
    SessionProgress progress;
    change_if_running(stream_.channel_, stream_.epoch_,
                      [&](const Session& session) { progress = session.progress(); });
    return progress_for(progress);
}

native::Progress TraceStream::Writing::with_drops(native::Progress progress) const noexcept {
    progress.losses += sum_of(stream_.dropped_);
    return progress;
}

void TraceStream::Writing::note(const native::Progress& progress) noexcept {
    native::LiveHeader& header = slots_.header();
    header.progress[++notes_ % 2] = progress;
    std::atomic_ref{header.current}.store(notes_ % 2, std::memory_order_release);
}

void TraceStream::Writing::note_now() noexcept {
    renew_fault_guard();
    const Anchor now = take_anchor(stream_.setup_.clock);  // Too slow to do under the lock.
    change_if_running(stream_.channel_, stream_.epoch_, [&](Session& session) {
        session.steady_clock.follow(now);
        note(progress_for(session.progress()));
    });
}

nanoseconds TraceStream::Writing::watch() noexcept {
    // Early anchors come soon, since a short span between two gives only a rough rate.
    watchers_rest_ = std::min(2 * watchers_rest_, longest_rest);
    if (!has_file_) {
        return watchers_rest_;
    }
    renew_fault_guard();
    switch_.follow(slots_.header().remote);
    note_now();
    change_if_running(stream_.channel_, stream_.epoch_, [&](const Session& session) {
        stream_.channel_.full.store_relaxed(false);  // The disk may have room again.
        // A traced thread renews its fault guard in the cold path, where it comes about ten times a
        // second or more. This sends sampled threads there too.
        for (const Writer* writer = session.setup.samples ? session.writers : nullptr;
             writer != nullptr; writer = writer->next_in_session) {
            writer->cursor->next.store_relaxed(nullptr);
        }
    });
    try {
        warn_of_trouble();
    } catch (const std::exception&) {
        has_warned_ = false;
    }
    return watchers_rest_;
}

nanoseconds TraceStream::Writing::pack() noexcept {
    const std::lock_guard lock{packing_};
    const bool has_more =
        condition_ == Condition::sound &&
        queue_.write_batch(stream_.epoch_, [this] { return with_drops(present_progress()); });
    if (!stream_.options_.keep_slow) {
        return has_more ? 0ns : packers_rest(stream_.setup_);
    }
    // Blocks that wait take room in the file, so it rests little while they keep coming.
    walkers_rest_ = has_more ? 0ns : std::clamp<nanoseconds>(2 * walkers_rest_, 1ms, 8ms);
    return std::min(walkers_rest_, packers_rest(stream_.setup_));
}

nanoseconds TraceStream::Writing::keep() noexcept {
    if (!is_kept_) {
        return longest_rest;
    }
    int error = mend() ? 0 : slots_.failure.load();
    if (const std::size_t bytes = slots_.wanted_area_bytes(); error == 0 && bytes > 0) {
        error = file_.add_area(bytes);
        slots_.failure = error != 0 ? error : slots_.failure.load();
    }
    slots_.finish_round(error == 0);
    follow_rank(false);
    return longest_rest;
}

bool TraceStream::Writing::mend() {
    if (condition_ != Condition::sound || file_.condition() == Condition::sound) {
        return condition_ == Condition::sound;
    }
    std::unique_lock lock{packing_};
    Condition found = file_.condition();
    slots_.detach();
    if (found == Condition::truncated) {
        queue_.start_over(stream_.epoch_);
        ++restarts_;
        slots_.failure = file_.restart(present_progress());
        found = slots_.failure == 0 ? Condition::sound : Condition::overwritten;
    } else {
        slots_.failure = found == Condition::failed ? EIO : ESTALE;
    }
    condition_ = found;
    lock.unlock();
    if (found == Condition::sound) {
        // A thread that waits for a slot may hold the name table's lock.
        slots_.finish_round(true);
        begin();
    }
    return found == Condition::sound;
}

void TraceStream::Writing::follow_rank(bool is_last_chance) {
    if (!stream_.options_.name_has_rank ||
        (std::exchange(named_rank_, rank()) == named_rank_ && !is_last_chance)) {
        return;
    }
    try {
        NameRequest request = stream_.options_.name();
        const std::lock_guard lock{packing_};
        const bool is_new = std::exchange(wanted_name_, request.wanted) != request.wanted;
        // A process that did not know its own rank yet may have had the name for a while.
        const bool has_become_free = request.replaces == Replaces::older_file &&
                                     !exists(request.wanted) && !exists(request.file());
        if (is_new || has_become_free) {
            request.started = time_of_start();
            file_.rename(request);
        }
    } catch (const std::exception&) {
        return;  // The file keeps its present name, which is reported when the run ends.
    }
}

bool TraceStream::Writing::warn_of_trouble() {
    if (has_warned_) {
        return true;
    }
    const Losses dropped = sum_of(stream_.dropped_);
    std::string trouble;
    if (restarts_ > 0) {
        trouble =
            stream_.setup_.samples
                ? "it was truncated, and has been written again"
                : "it was truncated, and was restarted. The ranges that it held count as dropped";
    } else if (condition_ == Condition::overwritten) {
        trouble = "something else was written over it, so the recording is lost";
    } else if (slots_.has_faulted() && !is_kept_) {
        trouble = "it was truncated or its disk failed, so the recording is lost";
    } else if (slots_.failure != 0 && !slots_.has_faulted() &&
               (dropped.ranges + dropped.marks > 0 ||
                (stream_.setup_.keeps_newest && stream_.is_running()))) {
        trouble = "ranges are dropped, and counted, because " + cause_of_no_room(slots_.failure);
    } else {
        return false;
    }
    warn_unless_redirected(fmt::format("{}: {}.", name_in_warnings_, trouble));
    return has_warned_ = true;
}

}  // namespace tare::detail
