#pragma once

#include <cstdint>
#include <string_view>

#include <tare/detail/label.hpp>

#include "profiler/record/block.hpp"

namespace tare::detail {

/// A node of a call tree, as a file has it. Its text follows it, up to a multiple of 8 bytes.
struct NodeEntry {
    /// Its position in its tree's list. It is written last.
    std::uint32_t index = unwritten;
    std::int32_t parent = -1;  ///< As NodeCounts has it.
    NameId name = 0;
    std::uint32_t text_bytes = 0;  ///< Only a node with no `name` has a text.
    // The root's entry has its thread's unmatched ends, and its unsampled time, in these two.
    std::uint64_t calls = 0;
    std::int64_t self_ns = 0;
    double squared_ns = 0;
    std::int64_t off_cpu_ns = 0;  ///< Version 3 of the format ends before this.

    static constexpr std::size_t bytes_with(std::size_t text_bytes) noexcept {
        return sizeof(NodeEntry) + (text_bytes + 7) / 8 * 8;
    }
};

/// Copies one thread's nodes into the recording's file, so that they outlive a kill. Needs the
/// session lock.
class CallTreeLog {
public:
    /// Returns the copy, or null if the file has no room. The root must come first.
    NodeEntry* add(RecordingFile& file, const ThreadIdentity& thread, NodeEntry entry,
                   std::string_view text) noexcept;
    void rename(const ThreadIdentity& thread) noexcept;

private:
    Block* first_ = nullptr;
    std::uint32_t blocks_ = 0;
    Memory unused_;
};

}  // namespace tare::detail
