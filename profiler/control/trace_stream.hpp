#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>

#include <tare/detail/cursor.hpp>
#include <tare/recording.hpp>

#include "profiler/decode/layer.hpp"
#include "profiler/decode/live_layout.hpp"
#include "profiler/record/session_mutex.hpp"

namespace tare::detail {

struct StreamOptions {
    /// The file's name, and the one to take if a running recording has that. It is asked again in
    /// the child of a fork.
    std::function<std::array<std::filesystem::path, 2>()> names;
    /// If set, there is no file and no thread until the first event.
    bool waits_for_first_event = false;
    native::NameEncoding name_encoding = native::NameEncoding::interned;
    std::shared_ptr<const Layer> layer{};
    std::string process_name{};
};

/// As shipped_setup() gives it. But a stream needs room only for what waits to be packed, so its
/// limit is 80 MiB unless the options say.
Setup stream_setup(Options options);

struct StreamOutcome {
    /// Empty if nothing was recorded, and so there is no file.
    std::filesystem::path path{};
    std::uint64_t ranges = 0;  ///< That ended, and are in its chunks.
    std::uint64_t dropped_ranges = 0;
    bool has_warned = false;
};

/// A recording whose blocks lie in a `.tare` file. A background thread packs each sealed block into
/// the file's chunks, and frees it; a flight recorder keeps them. The child of a fork goes on in a
/// file of its own, which it makes at its first event.
///
/// It is the source of those blocks, which threads may hold at any time, so it is never destroyed.
class TraceStream final : BlockSource {
public:
    /// Throws as start_session() does, or std::system_error if the file cannot be made.
    static TraceStream& start(Channel& channel, Setup setup, StreamOptions options);

    [[nodiscard]] Epoch epoch() const noexcept { return epoch_; }
    /// Stops the recording, and completes the file. With `even_if_empty`, there is always one.
    StreamOutcome finish(bool even_if_empty);
    /// Stops it before it has recorded anything, and leaves no file.
    void cancel() noexcept;

private:
    class Writing;

    TraceStream(Channel& channel, Setup setup, StreamOptions options);

    Memory acquire(std::size_t full_bytes) noexcept override;
    void release(Memory memory) noexcept override;
    /// Makes the file and gives it its name, unless that has been done. Null on failure.
    Writing* published() noexcept;
    /// Null if there is none.
    Writing* stop_writing() noexcept;
    static void restart_all_in_child() noexcept;

    Channel& channel_;
    Setup setup_;
    StreamOptions options_;
    Epoch epoch_ = off;
    TraceStream* older_ = nullptr;
    /// It belongs to threads that a fork did not copy, so it is neither used nor destroyed.
    Writing* parents_writing_ = nullptr;
    OwnedMutex opening_;
    /// These two are guarded by `opening_`.
    Writing* writing_ = nullptr;
    bool is_over_ = false;
    std::atomic<Writing*> published_{nullptr};
};

}  // namespace tare::detail
