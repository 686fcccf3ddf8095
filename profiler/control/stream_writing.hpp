#pragma once

#include <memory>
#include <string>

#include "profiler/base/polling_thread.hpp"
#include "profiler/control/live_file.hpp"
#include "profiler/control/trace_stream.hpp"
#include "profiler/decode/block_encoder.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {

/// One process's file, and the thread that writes its chunks.
class TraceStream::Writing {
public:
    /// The stream's session must be running. Throws std::system_error.
    explicit Writing(const TraceStream& stream);

    [[nodiscard]] LiveFile& file() noexcept { return file_; }
    /// Gives the file its name, if it has none. It allocates nothing.
    void publish() noexcept;
    void stop_thread() noexcept { thread_.stop(); }
    /// Once the thread has stopped, with what the session held in the end.
    StreamOutcome finish(const std::shared_ptr<const RecordedBlocks>& rest);

private:
    /// Returns whether it found work.
    bool poll() noexcept;
    bool write_sealed_blocks();
    /// Returns whether all the chunks so far are in the file.
    bool append_chunks();
    /// Those that hold so far, for a reader of a file that is never finished.
    void add_facts_chunk();
    void follow(const SessionProgress& progress);
    void warn_once(const std::string& message);

    const TraceStream& stream_;
    const std::array<std::filesystem::path, 2> names_;
    const SessionProgress at_start_;
    LiveFile file_;
    std::atomic<const char*> path_{nullptr};
    std::atomic<int> naming_error_{0};
    std::unique_ptr<BlockEncoder> encoder_;
    std::string chunks_;
    /// The blocks whose events are in `chunks_`. They stay in their slots until those are written.
    BlockList unwritten_;
    std::uint64_t written_unmatched_ends_ = 0;
    bool has_warned_ = false;
    PollingThread thread_;
};

}  // namespace tare::detail
