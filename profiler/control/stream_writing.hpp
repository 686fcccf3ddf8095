#pragma once

#include <mutex>
#include <string>

#include "profiler/base/polling_thread.hpp"
#include "profiler/control/name_log.hpp"
#include "profiler/control/packing_queue.hpp"
#include "profiler/control/trace_stream.hpp"

namespace tare::detail {

/// One process's file, and its three threads:
///
/// - The *keeper* has the descriptor, in a table of its own. It grows and repairs the file.
///   It is nearly always asleep, so the scheduler lets it run soon, however busy the host is.
/// - The *packer* shares that table, and turns blocks into chunks whenever it gets the CPU.
/// - The *watcher* has the host's descriptors. It notes the time in the file, pauses and resumes
/// the
///   recording, gives warnings, and ends the process if the host's own threads have all exited.
class TraceStream::Writing {
public:
    explicit Writing(TraceStream& stream);

    /// Before the session starts. Throws std::system_error.
    void create_without_threads();
    /// Once both the file and the session are there.
    void begin() noexcept;
    /// Throws if there is no file and none can be made. A file that cannot be opened again, as
    /// after a setuid, goes on with the room that is mapped.
    void start_threads();
    /// After the threads: pauses the recording if it is to start so, and lets the watcher switch
    /// it.
    void start_switch() noexcept;
    void warn_of_file_moved_aside() const;

    [[nodiscard]] bool has_file() const noexcept { return has_file_; }
    [[nodiscard]] bool is_own_thread() const noexcept;
    [[nodiscard]] SlotStore& slots() noexcept { return slots_; }

    /// Without the stream's ledger of drops.
    [[nodiscard]] native::Progress progress_for(const SessionProgress& session) const noexcept;
    /// Needs the session lock, while the session runs.
    void note(const native::Progress& progress) noexcept;

    // As the stream's.
    Trace read();
    StreamOutcome finish();

    const Writing* ancestors = nullptr;

private:
    void create();
    /// Takes an anchor, and notes the progress.
    void note_now() noexcept;
    [[nodiscard]] native::Progress with_drops(native::Progress progress) const noexcept;
    [[nodiscard]] native::Progress present_progress() const noexcept;

    // The three threads' polls. Each returns how long to sleep.
    std::chrono::nanoseconds watch() noexcept;
    std::chrono::nanoseconds keep() noexcept;
    std::chrono::nanoseconds pack() noexcept;

    /// Restarts the file if it has been truncated. Returns false if the file is unusable.
    bool mend();
    void follow_rank(bool is_last_chance);
    /// Returns whether it has given the one warning, now or before.
    bool warn_of_trouble();
    /// On a thread with descriptors of its own, after the stop.
    StreamOutcome complete(const RecordedBlocks& rest);
    void convert();

    TraceStream& stream_;
    SlotStore slots_;
    LiveFile file_;
    NameLog names_;
    PauseSwitch switch_;
    std::mutex packing_;  ///< Guards the next two, and the file's name.
    PackingQueue queue_;
    std::filesystem::path wanted_name_;
    std::string name_in_warnings_;

    std::atomic<bool> has_file_{false};
    std::atomic<bool> is_kept_{false};  ///< The keeper has the file open.
    std::atomic<LiveFile::Condition> condition_{LiveFile::Condition::sound};
    std::atomic<std::uint32_t> restarts_{0};
    int named_rank_ = 0;
    std::uint32_t notes_ = 0;
    std::chrono::nanoseconds watchers_rest_ = std::chrono::milliseconds{1};
    std::chrono::nanoseconds walkers_rest_{0};  ///< The packer's, where only slow calls are kept.
    bool has_warned_ = false;
    PollingThread watcher_;
    PollingThread keeper_;
    PollingThread packer_;
};

}  // namespace tare::detail
