#pragma once

#include <mutex>
#include <string>

#include "profiler/base/descriptor.hpp"
#include "profiler/control/own_name.hpp"
#include "profiler/control/slot_store.hpp"

namespace tare::detail {

/// A `.tare` file while a program records into it: all that needs its descriptor. Areas of slots
/// alternate with extents of chunks:
///
///     | header, slots | chunks | more slots, if the packer fell behind | chunks ...
///
/// Only threads that have descriptors of their own may use it. Functions that return an `int` give
/// 0 or an errno.
class LiveFile {
public:
    /// The file will open with `first_chunks`, which must fit its first page, and its first area
    /// will have about `first_bytes`.
    LiveFile(SlotStore& slots, std::string first_chunks, std::size_t first_bytes)
        : slots_{slots}, first_chunks_{std::move(first_chunks)}, first_bytes_{first_bytes} {}

    /// Makes the file under a name of its own, and leaves it open. Throws std::system_error.
    void create(const NameRequest& request, const native::Progress& progress);
    /// The slots stay mapped, and the name stays taken.
    void close() noexcept { descriptor_ = {}; }
    int open() noexcept;
    [[nodiscard]] int descriptor() const noexcept { return descriptor_.get(); }
    [[nodiscard]] const TakenName& name() const noexcept { return name_; }
    /// Throws std::system_error, and then keeps its name.
    void rename(const NameRequest& request);

    /// Before any chunks are added. A smaller area leaves less to move when the file shrinks.
    void trim_first_area(std::size_t bytes) noexcept;

    // Two threads may call these two at once.
    /// Adds all of the chunks, or none.
    int append(std::string_view chunks) noexcept;
    int add_area(std::size_t bytes) noexcept;

    enum class Condition : std::uint8_t {
        sound,
        truncated,
        failed,       ///< A mapped page has faulted, but the file is whole.
        overwritten,  ///< It holds something else now.
    };
    [[nodiscard]] Condition condition() noexcept;
    /// Empties the file, and maps it anew. The slots must be detached.
    int restart(const native::Progress& progress) noexcept;
    /// A file that has failed stays as it was then. This adds only the drops since.
    void end_after_failure(const native::DropLedger& dropped) noexcept;

    /// For a file whose chunks hold everything. It shrinks to those.
    void finish() noexcept;
    /// Removes the file, unless another has taken its name.
    void remove() const noexcept;
    /// Lets other recordings replace the file.
    void unlock() noexcept;

private:
    /// Writes the file's initial contents, and maps it.
    int begin(const native::Progress& progress) noexcept;
    [[nodiscard]] int write_extents(std::span<const native::Extent> extents) const;
    void shrink();

    SlotStore& slots_;
    const std::string first_chunks_;
    std::size_t first_bytes_;
    TakenName name_;
    Descriptor descriptor_;
    FileIdentity identity_;
    std::uint64_t mark_ = 0;
    /// A mapping that is never touched. It keeps the lock for writing, as no descriptor may.
    Memory lock_holder_;

    std::mutex mutex_;  ///< For the rest. It is not held while chunks are written.
    std::array<native::Extent, native::most_areas + 1> extents_{};
    std::size_t extent_count_ = 0;
    std::uint64_t promised_end_ = 0;  ///< Of all areas and chunks, with those being written.
    std::uint64_t written_end_ = 0;
};

}  // namespace tare::detail
