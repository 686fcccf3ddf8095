#pragma once

#include <atomic>
#include <filesystem>
#include <functional>

#include <tare/detail/cursor.hpp>
#include <tare/recording.hpp>

#include "profiler/control/chunk_maker.hpp"
#include "profiler/control/own_name.hpp"
#include "profiler/record/session.hpp"
#include "profiler/record/session_mutex.hpp"

namespace tare::detail {

/// How much of a stream is set up before its first event.
enum class Readiness : std::uint8_t {
    nothing,
    /// The file is made and mapped at once, so the program may give up the right to make it.
    file,
    /// For a program whose first event may come inside its allocator, too.
    file_and_threads,
};

struct StreamOptions {
    /// It is asked again when the rank changes, and in the child of a fork. With a suffix, the
    /// stream is converted in the end to the format that the name has.
    std::function<NameRequest()> name;
    bool name_has_rank = false;
    Readiness readiness = Readiness::nothing;
    /// If so, a file that got the wanted name stays even if nothing was recorded.
    bool keeps_empty_file = false;
    native::NameEncoding name_encoding = native::NameEncoding::interned;
    NameOfThread name_of_thread{};
    std::string process_name{};
    /// Nothing is recorded until the file's owner resumes it.
    bool starts_paused = false;
    /// Only for a setup that traces, and that does not keep the newest.
    std::optional<SlowRule> keep_slow{};
};

/// As shipped_setup() gives it, but with no limit on what waits to be packed unless the options
/// say.
Setup stream_setup(const Options& options);

/// Adds TARE_PAUSED and TARE_KEEP_SLOW. The second is ignored, with a warning, unless it suits
/// `setup`.
StreamOptions with_stream_settings(StreamOptions options, const Setup& setup);

struct StreamOutcome {
    /// Empty if nothing was recorded, and so there is no file.
    std::filesystem::path path{};
    std::uint64_t ranges = 0;  ///< In its chunks.
    std::uint64_t dropped_ranges = 0;
};

/// A recording that lives in a `.tare` file. The child of a fork goes on in a file of its own,
/// which it makes at its first event. Threads may hold its blocks at any time, so it is never
/// destroyed.
class TraceStream final : RecordingFile {
public:
    /// The other arguments are as separate_from_children() takes them. Throws as start_session()
    /// does, or std::system_error if the file cannot be made.
    static TraceStream& start(Channel& channel, Cursor& (*own_cursor)() noexcept, Setup setup,
                              StreamOptions options);

    /// False in a child that no fork handler has run in, too.
    [[nodiscard]] bool is_running() const noexcept { return detail::is_running(channel_, epoch_); }
    /// What the file holds so far. The calling thread must have descriptors of its own. Throws
    /// std::runtime_error.
    [[nodiscard]] Trace read() const;
    /// Stops the recording, completes the file and warns of what it lacks. Throws
    /// std::runtime_error if it cannot be converted.
    StreamOutcome finish();

private:
    class Writing;

    TraceStream(Channel& channel, Setup setup, StreamOptions options);

    bool prepare() noexcept override;
    Block* take_block(std::size_t bytes) noexcept override;
    void give_back(Block& block) noexcept override;
    void count_dropped(const Losses& losses) noexcept override;
    void note(const SessionProgress& progress) noexcept override;

    /// Makes the file too, if there is none.
    void start_threads() noexcept;
    /// The same, for a caller that may hold the lock of the host's allocator.
    void start_threads_from_another() noexcept;
    [[nodiscard]] bool is_own_thread() const noexcept;
    /// A process that has had no range has no thread to follow its switch, and its child does not
    /// get the file.
    static void read_switches_before_fork() noexcept;
    static void restart_all_in_child() noexcept;

    Channel& channel_;
    Setup setup_;
    StreamOptions options_;
    bool is_kept_from_children_ = false;
    std::atomic<Epoch> epoch_{off};  ///< The session's id.
    TraceStream* older_ = nullptr;
    /// The file has a copy of it.
    native::DropLedger dropped_{};
    OwnedMutex starting_;
    std::atomic<bool> needs_threads_{true};
    std::atomic<bool> has_starter_{false};
    std::atomic<bool> has_events_{false};
    std::atomic<native::Activity> wanted_before_fork_{native::Activity::unknown};
    /// This process's. It may have no file yet. A parent's is abandoned, with its threads.
    std::atomic<Writing*> writing_{nullptr};
    Writing* parents_writing_ = nullptr;  ///< Only so that no leak checker reports it.
};

}  // namespace tare::detail
