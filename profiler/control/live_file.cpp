#include "profiler/control/live_file.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <system_error>

#include <tare/detail/posix_clock.hpp>

#include "profiler/base/atomic_file.hpp"
#include "profiler/base/file_locks.hpp"
#include "profiler/base/write_signals.hpp"
#include "profiler/formats/chunks.hpp"

namespace tare::detail {
namespace {

using native::Extent;

int write_at(int descriptor, std::string_view bytes, std::uint64_t offset) noexcept {
    while (!bytes.empty()) {
        const ssize_t written =
            pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (written < 0 && errno != EINTR) {
            return errno;
        }
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
        offset += static_cast<std::size_t>(std::max<ssize_t>(written, 0));
    }
    return 0;
}

bool copy_within(int descriptor, Extent from, std::uint64_t to) {
    std::string buffer(std::min<std::uint64_t>(from.bytes, 256 << 10), '\0');
    for (std::uint64_t done = 0; done < from.bytes; done += buffer.size()) {
        buffer.resize(std::min<std::uint64_t>(buffer.size(), from.bytes - done));
        if (pread(descriptor, buffer.data(), buffer.size(),
                  static_cast<off_t>(from.offset + done)) != static_cast<ssize_t>(buffer.size()) ||
            write_at(descriptor, buffer, to + done) != 0) {
            return false;
        }
    }
    return true;
}

std::uint64_t end_of(Extent extent) noexcept { return extent.offset + extent.bytes; }

std::size_t header_bytes_for(std::size_t extents) noexcept {
    return offsetof(native::FileHeader, extents) + (extents + 1) * sizeof(Extent);
}

}  // namespace

int LiveFile::begin(const native::Progress& progress) noexcept {
    const NoWriteSignals no_signals;
    extents_ = {{{sizeof(native::LongFileHeader), first_chunks_.size()}, {first_bytes_, 0}}};
    extent_count_ = 2;
    promised_end_ = written_end_ = first_bytes_;
    const native::FileHeader header{.is_live = 1, .extents = {extents_[0], extents_[1]}};
    const native::LiveHeader live{.mark = mark_ = read_posix_clock(CLOCK_REALTIME),
                                  .process = static_cast<std::uint32_t>(getpid()),
                                  .progress = {progress, progress}};
    // The area is sparse, so room that is never used costs nothing.
    if (ftruncate(descriptor(), static_cast<off_t>(first_bytes_)) != 0) {
        return errno;
    }
    for (const auto& [bytes, offset] :
         {std::pair{std::string_view{first_chunks_}, extents_[0].offset},
          {native::bytes_of(live), native::live_header_offset},
          {native::bytes_of(header), 0}}) {
        if (const int error = write_at(descriptor(), bytes, offset)) {
            return error;
        }
    }
    return slots_.map_area(descriptor(), 0, first_bytes_);
}

void LiveFile::create(const NameRequest& request, const native::Progress& progress) {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    constexpr std::size_t unit = SlotStore::area_alignment;
    first_bytes_ =
        std::max<std::size_t>(std::min(first_bytes_, limit.rlim_cur / 2) / unit, 2) * unit;

    const std::string path = request.file();
    AtomicFile draft{path};
    // The working file must be as private as the trace that is made from it.
    if (struct stat older{}; stat(request.wanted.c_str(), &older) == 0 && S_ISREG(older.st_mode)) {
        fchmod(draft.descriptor(), (older.st_mode & 0777) | S_IRUSR | S_IWUSR);
    }
    descriptor_ = Descriptor{fcntl(draft.descriptor(), F_DUPFD_CLOEXEC, 0)};
    identity_ = identity_of(descriptor());
    try {
        if (const int error = begin(progress)) {
            throw std::system_error{error, std::generic_category(), path + ": cannot be written"};
        }
        if (void* const page = mmap(nullptr, page_bytes, PROT_NONE, MAP_SHARED, descriptor(), 0);
            page != MAP_FAILED) {
            madvise(page, page_bytes, MADV_DONTFORK);
            lock_holder_ = {static_cast<std::byte*>(page), page_bytes};
        }
        name_ = take_name(request, draft);
    } catch (...) {
        slots_.detach();
        unlock();
        close();
        throw;
    }
}

int LiveFile::open() noexcept {
    descriptor_ = Descriptor{::open(name_.file.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)};
    if (!descriptor_) {
        return errno;
    }
    if (identity_of(descriptor()) != identity_) {
        close();
        return ENOENT;
    }
    return 0;
}

void LiveFile::rename(const NameRequest& request) {
    if (identity_of(name_.file.c_str()) == identity_) {
        name_ = take_name(request, name_.file);
    }
}

void LiveFile::trim_first_area(std::size_t bytes) noexcept {
    const std::lock_guard lock{mutex_};
    if (const std::size_t kept = slots_.trim_first_area(bytes);
        lseek(descriptor(), 0, SEEK_END) == static_cast<off_t>(first_bytes_) &&
        ftruncate(descriptor(), static_cast<off_t>(kept)) == 0) {
        slots_.file_header().extents[1].offset = extents_[1].offset = kept;
        promised_end_ = written_end_ = first_bytes_ = kept;
    }
}

int LiveFile::append(std::string_view chunks) noexcept {
    std::unique_lock lock{mutex_};
    const std::size_t index = extent_count_ - 1;
    const std::uint64_t offset = end_of(extents_[index]);
    promised_end_ = std::max(promised_end_, offset + chunks.size());
    lock.unlock();
    const NoWriteSignals no_signals;
    if (const int error = write_at(descriptor(), chunks, offset)) {
        return error;
    }
    lock.lock();
    written_end_ = std::max(written_end_, offset + chunks.size());
    // A reader who sees the new length also sees the chunks.
    std::atomic_ref{slots_.file_header().extents[index].bytes}.store(
        extents_[index].bytes += chunks.size(), std::memory_order_release);
    return 0;
}

int LiveFile::add_area(std::size_t bytes) noexcept {
    const std::lock_guard lock{mutex_};
    constexpr std::size_t unit = SlotStore::area_alignment;
    const std::uint64_t offset = (promised_end_ + unit - 1) / unit * unit;
    const NoWriteSignals no_signals;
    if (const SlotStore::AtDisk at_disk{slots_};
        ftruncate(descriptor(), static_cast<off_t>(offset + bytes)) != 0) {
        return errno;
    }
    if (const int error = slots_.map_area(descriptor(), offset, bytes)) {
        return error;
    }
    promised_end_ = written_end_ = offset + bytes;
    slots_.file_header().extents[extent_count_] = extents_[extent_count_] = {promised_end_, 0};
    ++extent_count_;
    return 0;
}

LiveFile::Condition LiveFile::condition() noexcept {
    std::unique_lock lock{mutex_};
    const std::uint64_t least_size = written_end_;
    lock.unlock();
    const SlotStore::AtDisk at_disk{slots_};
    const bool is_long_enough = lseek(descriptor(), 0, SEEK_END) >= static_cast<off_t>(least_size);
    // A write beyond a truncation makes the file long again, but leaves zeros at its start.
    if (is_long_enough && slots_.header().mark == mark_ && !slots_.has_faulted()) {
        return Condition::sound;
    }
    std::array<char, native::magic.size()> start{};
    std::uint64_t mark = 0;
    if (pread(descriptor(), start.data(), start.size(), 0) < 0 ||
        pread(descriptor(), &mark, sizeof(mark), native::live_header_offset) < 0) {
        return Condition::failed;
    }
    if (mark == mark_ && start == native::magic) {
        return is_long_enough ? Condition::failed : Condition::truncated;
    }
    return start == decltype(start){} ? Condition::truncated : Condition::overwritten;
}

int LiveFile::restart(const native::Progress& progress) noexcept {
    const std::lock_guard lock{mutex_};
    const SlotStore::AtDisk at_disk{slots_};
    return ftruncate(descriptor(), 0) == 0 ? begin(progress) : errno;
}

void LiveFile::end_after_failure(const native::DropLedger& dropped) noexcept {
    native::LiveHeader live;
    if (pread(descriptor(), &live, sizeof(live), native::live_header_offset) == sizeof(live)) {
        native::Progress& progress = live.progress[live.current % 2];
        progress.failure = EIO;
        progress.has_ended = 1;
        live.dropped = dropped;
        write_at(descriptor(), native::bytes_of(live), native::live_header_offset);
    }
}

int LiveFile::write_extents(std::span<const Extent> extents) const {
    native::LongFileHeader header;
    std::ranges::copy(extents, header.extents.begin());
    return write_at(descriptor(),
                    native::bytes_of(header).substr(0, header_bytes_for(extents.size())), 0);
}

/// The last of the chunks move into the room that the slots had, so the work does not grow with the
/// file. The file is whole at every step.
void LiveFile::shrink() {
    const auto before = std::span{extents_}.first(extent_count_);
    std::uint64_t end = header_bytes_for(2 * before.size() + 1);
    std::vector<Extent> gaps;
    for (std::uint64_t at = end; const Extent& extent : before) {
        gaps.push_back({at, extent.offset - at});
        at = end_of(extent);
        end += extent.bytes;
    }
    std::vector<Extent> after;
    auto gap = gaps.begin();
    for (Extent rest : before) {
        if (rest.offset < end) {
            const Extent& staying =
                after.emplace_back(Extent{rest.offset, std::min(rest.bytes, end - rest.offset)});
            rest = {end_of(staying), rest.bytes - staying.bytes};
        }
        while (rest.bytes > 0) {
            const std::uint64_t bytes = std::min(rest.bytes, gap->bytes);
            if (!copy_within(descriptor(), {rest.offset, bytes}, gap->offset)) {
                return;
            }
            after.push_back({gap->offset, bytes});
            rest = {rest.offset + bytes, rest.bytes - bytes};
            *gap = {gap->offset + bytes, gap->bytes - bytes};
            gap += gap->bytes == 0 ? 1 : 0;
        }
    }
    if (write_extents(after) == 0) {
        [[maybe_unused]] const int only_larger_if_it_fails =
            ftruncate(descriptor(), static_cast<off_t>(end));
    }
}

void LiveFile::finish() noexcept {
    const NoWriteSignals no_signals;
    // A reader relies on the chunks' offsets, so a file that is being read keeps its size.
    if (!slots_.detach() || write_extents(std::span{extents_}.first(extent_count_)) != 0 ||
        !try_lock_out_readers(descriptor())) {
        return;
    }
    try {
        shrink();
    } catch (const std::bad_alloc&) {
        slots_.failure = ENOMEM;
    }
    let_readers_in(descriptor());
}

void LiveFile::remove() const noexcept {
    if (identity_of(name_.file.c_str()) == identity_) {
        unlink(name_.file.c_str());
    }
}

void LiveFile::unlock() noexcept { unmap_pages(std::exchange(lock_holder_, {})); }

}  // namespace tare::detail
