#pragma once

#include <sys/types.h>

#include <atomic>
#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "profiler/decode/live_layout.hpp"
#include "profiler/record/name_table.hpp"

namespace tare::detail {

/// A `.tare` file while a program records into it. The recording's blocks and names lie in a shared
/// mapping of the file, so they outlive the process however it ends. Chunks are appended behind
/// them.
///
/// Threads may hold its blocks at any time, so it is never destroyed.
class LiveFile final : NameMirror {
public:
    static constexpr std::size_t slot_bytes = std::size_t{32} << 10;

    /// Makes a file beside `path`, with no name yet. Throws std::system_error.
    LiveFile(const std::filesystem::path& path, std::size_t slots, const native::LiveHeader& facts);

    // Recording threads call these three, so they allocate nothing.

    /// Gives the file the name `path`, unless a recording that is still running has that. Then it
    /// takes `other_path`. Returns the name, or null with errno set.
    const char* publish(const char* path, const char* other_path) noexcept;
    /// A slot whose pages are all there, filled with `unwritten`. Nothing if none is free, or the
    /// disk is full.
    Memory acquire() noexcept;
    void release(Memory slot) noexcept;

    // One thread at a time calls the rest.

    /// Adds whole chunks. Returns 0, or an errno and has added nothing.
    int append(std::string_view chunks) noexcept;
    void note(const native::Progress& progress) noexcept;
    /// Returns whether a slot could not be had for want of room on the disk, and lets that be tried
    /// again.
    bool take_failure() noexcept { return has_failed_.exchange(false); }

    /// Stops using the file. If `is_complete`, the chunks hold everything, and the file shrinks to
    /// them.
    void close(bool is_complete) noexcept;
    /// In the child of a fork, which must leave its parent's file alone.
    void forget() noexcept;

private:
    void add_name(std::string_view text) noexcept override;
    void add_call_site(const CallSite& site) noexcept override;
    void append_to_names(std::span<const std::byte> head, std::string_view text) noexcept;
    /// Makes sure that writing there raises no SIGBUS.
    bool make_writable(Memory memory) noexcept;
    /// False if the program has closed the descriptor, and the file cannot be opened again.
    bool has_own_descriptor() noexcept;
    void shrink() noexcept;
    [[nodiscard]] native::LiveHeader& header() const noexcept {
        return *reinterpret_cast<native::LiveHeader*>(mapping_.data());
    }

    std::string draft_path_;
    bool has_draft_name_ = false;
    std::atomic<const char*> path_{nullptr};
    int descriptor_ = -1;
    std::pair<dev_t, ino_t> identity_;
    Memory mapping_;
    std::size_t slots_offset_ = 0;
    std::uint64_t chunk_bytes_ = 0;
    std::uint32_t notes_ = 0;
    std::atomic<bool> has_failed_{false};
    // Guarded by the name table's lock.
    Memory names_;
    std::size_t name_bytes_ = 0;
    std::size_t writable_name_bytes_ = 0;

    std::mutex mutex_;
    std::vector<std::byte*>
        free_slots_;  ///< The last to be released is the first to be used again.
    std::uint32_t slots_used_ = 0;
    bool is_closed_ = false;
};

}  // namespace tare::detail
