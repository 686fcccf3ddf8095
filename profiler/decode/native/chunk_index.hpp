#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profiler/decode/native/input_file.hpp"
#include "profiler/decode/native/stored_recording.hpp"

namespace tare::detail::native {

/// Of a live file's header and a chunk. The header counts each drop as it happens, so its counts
/// may be the later ones though its time is not.
Progress later_of(const Progress& known, const Progress& found);

/// Where each lane's chunks are, and what the other chunks say.
class ChunkIndex {
public:
    struct Records {
        std::uint64_t offset;  ///< As if the extents were one.
        /// They count once this checkpoint has been written. It is 0 in a trace that was saved.
        std::uint32_t checkpoint;
    };
    struct Lane {
        std::optional<ThreadInfo> thread;
        std::vector<Records> chunks;
        std::uint32_t blocks = 0;  ///< How many of its thread's blocks those hold, up to version 2.
    };

    /// Stops at the first invalid chunk. Adds a running program's chunks to `recording`.
    ChunkIndex(const InputFile& file, const LongFileHeader& header, StoredRecording& recording);

    /// Gives the payload of the chunk at `offset`, which lies in `buffer`. Throws Damage.
    std::string_view read_chunk(std::uint64_t offset, std::string& buffer) const;

    std::uint32_t version;
    std::map<std::uint32_t, Lane> lanes;
    std::optional<TraceFacts> facts;
    bool is_finished = false;
    /// It found all the chunks that the header counts.
    bool has_every_chunk = false;
    std::uint64_t bytes = 0;

private:
    [[nodiscard]] bool read(std::uint64_t offset, std::span<std::byte> out) const;
    [[nodiscard]] ChunkHeader header_at(std::uint64_t offset) const;
    void add(const ChunkHeader& header, std::string& buffer, StoredRecording& recording);
    void take_facts(TraceFacts found);

    const InputFile& file_;
    std::vector<Extent> extents_;
    std::uint64_t all_bytes_ = 0;
};

}  // namespace tare::detail::native
