#pragma once

#include <mutex>
#include <vector>

#include "profiler/control/file_note.hpp"
#include "profiler/decode/native/live_layout.hpp"

namespace tare::detail {

/// Pauses and resumes a recording as its file's header asks, and notes in the file when it did.
/// Any thread may call it.
class PauseSwitch {
public:
    PauseSwitch(RecordingFile& file, Channel& channel)
        : channel_{channel}, note_{file, native::ChunkType::pauses} {}

    /// Before the first event. A recording that `starts_paused` counts as paused from its start,
    /// unless it has been asked to resume by now.
    void start(Epoch session_id, native::RemoteSwitch& remote, bool starts_paused) noexcept;
    /// Does what `remote` asks, if start() has been called.
    void follow(native::RemoteSwitch& remote) noexcept;
    /// For a file that has been restarted.
    void write_again() noexcept;

    /// The ticks at which it paused, resumed, paused again and so on.
    [[nodiscard]] std::vector<Ticks> switches() const;
    /// The same, as a chunk. Empty if it never paused.
    [[nodiscard]] std::string chunk() const;

private:
    /// Needs the mutex.
    void set(native::Activity wanted, native::RemoteSwitch& remote, bool is_from_start) noexcept;

    Channel& channel_;
    mutable std::mutex mutex_;
    Epoch session_id_ = off;
    std::vector<Ticks> switches_;
    FileNote note_;
};

}  // namespace tare::detail
