#include "profiler/control/live_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <system_error>

#include <fmt/format.h>

#include <tare/detail/pages.hpp>

#include "profiler/base/atomic_file.hpp"
#include "profiler/base/write_signals.hpp"
#include "profiler/record/session_mutex.hpp"

namespace tare::detail {
namespace {

/// The largest page of any supported system.
constexpr std::size_t file_alignment = std::size_t{64} << 10;

std::pair<dev_t, ino_t> identity_of(int descriptor) noexcept {
    struct stat status{};
    fstat(descriptor, &status);
    return {status.st_dev, status.st_ino};
}

std::pair<dev_t, ino_t> identity_of(const char* path) noexcept {
    struct stat status{};
    stat(path, &status);
    return {status.st_dev, status.st_ino};
}

/// Returns false with errno set.
bool write_at(int descriptor, std::string_view bytes, std::uint64_t offset) noexcept {
    const NoWriteSignals no_signals;
    while (!bytes.empty()) {
        const ssize_t written =
            pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (written < 0 && errno != EINTR) {
            return false;
        }
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
        offset += static_cast<std::size_t>(std::max<ssize_t>(written, 0));
    }
    return true;
}

/// So that a reader who sees the new value also sees what it stands for.
template <class Number>
void publish_number(Number& field, std::type_identity_t<Number> value) noexcept {
    std::atomic_ref{field}.store(value, std::memory_order_release);
}

void mark_unwritten(Memory slot) noexcept {
    std::ranges::fill(slot.subspan(sizeof(Block)), std::byte{0xFF});
}

}  // namespace

LiveFile::LiveFile(const std::filesystem::path& path, std::size_t slots,
                   const native::LiveHeader& facts) {
    // The mapped part is sparse, so room that is never used costs nothing, unless sizes are
    // limited.
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const std::size_t name_room =
        std::min<std::size_t>(std::size_t{16} << 20, limit.rlim_cur / 16) / file_alignment *
        file_alignment;
    slots = std::clamp<std::size_t>(limit.rlim_cur / 2 / slot_bytes, 2, slots);
    slots_offset_ = file_alignment + name_room;
    const std::size_t bytes = slots_offset_ + slots * slot_bytes;
    free_slots_.reserve(slots);

    draft_path_ = path.parent_path() / fmt::format(".tare-{}-{}.tmp", getpid(), fmt::ptr(this));
    descriptor_ = open_unnamed_file(path.parent_path());
    has_draft_name_ = descriptor_ < 0;
    if (has_draft_name_) {
        descriptor_ = open(draft_path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    const NoWriteSignals no_signals;
    void* const data =
        descriptor_ >= 0 && ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0
            ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0)
            : MAP_FAILED;
    mapping_ = data != MAP_FAILED ? Memory{static_cast<std::byte*>(data), bytes} : Memory{};
    // Reading ahead would only fill memory with zeros.
    if (mapping_.empty() || madvise(data, bytes, MADV_RANDOM) != 0 ||
        !make_writable(mapping_.first(page_bytes))) {
        const int error = errno == EFAULT ? ENOSPC : errno;
        forget();
        unlink(draft_path_.c_str());
        throw std::system_error{error, std::generic_category(),
                                path.string() + ": cannot be mapped"};
    }
    identity_ = identity_of(descriptor_);
    flock(descriptor_, LOCK_EX | LOCK_NB);

    native::LiveHeader& live = header() = facts;
    live.file = {.is_live = 1, .extents = {{{bytes, 0}}}};
    live.names = {file_alignment, 0};
    live.slots_offset = slots_offset_;
    live.slot_bytes = slot_bytes;
    live.events_offset = sizeof(Block);
    names_ = mapping_.subspan(file_alignment, name_room);
    mirror_names_to(*this);
}

const char* LiveFile::publish(const char* path, const char* other_path) noexcept {
    if (!has_draft_name_ && !give_name(descriptor_, draft_path_.c_str())) {
        return nullptr;
    }
    has_draft_name_ = true;
    for (const char* const name : {path, other_path}) {
        // Whoever holds the lock on the file that has the name may replace it.
        const int older = open(name, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
        const bool is_free = older >= 0 &&
                             (flock(older, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
                             identity_of(older) == identity_of(name);
        const bool is_renamed = is_free && rename(draft_path_.c_str(), name) == 0;
        const KeepErrno keep_errno;
        ::close(older);
        if (is_renamed) {
            has_draft_name_ = false;
            return path_ = name;
        }
    }
    return nullptr;
}

bool LiveFile::make_writable(Memory memory) noexcept {
    constexpr int populate_write =
        23;  // MADV_POPULATE_WRITE, which fails where a write would raise SIGBUS.
    return madvise(memory.data(), memory.size(), populate_write) == 0 ||
           (errno == EINVAL && fallocate(descriptor_, 0, memory.data() - mapping_.data(),
                                         static_cast<off_t>(memory.size())) == 0);
}

Memory LiveFile::acquire() noexcept {
    Memory slot;
    if (const std::lock_guard lock{mutex_}; !free_slots_.empty()) {
        slot = {free_slots_.back(), slot_bytes};
        free_slots_.pop_back();
    } else if (const std::size_t offset = slots_offset_ + slots_used_ * slot_bytes;
               offset < mapping_.size() && !has_failed_ && !is_closed_) {
        slot = mapping_.subspan(offset, slot_bytes);
        if (!make_writable(mapping_.first(page_bytes)) || !make_writable(slot)) {
            has_failed_ = true;
            return {};
        }
        mark_unwritten(slot);
        publish_number(header().slots_used, ++slots_used_);
    } else {
        return {};
    }
    // A slot that was written back to the disk is protected again.
    if (!make_writable(slot)) {
        has_failed_ = true;
        return {};
    }
    return slot;
}

void LiveFile::release(Memory slot) noexcept {
    std::unique_lock lock{mutex_};
    if (is_closed_) {
        return;
    }
    publish_number(reinterpret_cast<BlockLabel*>(slot.data())->thread.number, 0);
    // Here, since this thread has the slot in its cache, and the one that takes it next has not.
    lock.unlock();
    mark_unwritten(slot);
    lock.lock();
    if (!is_closed_) {
        free_slots_.push_back(slot.data());
    }
}

void LiveFile::add_name(std::string_view text) noexcept {
    const auto length = static_cast<std::uint32_t>(text.size());
    append_to_names(std::as_bytes(std::span{&length, 1}), text);
}

void LiveFile::add_call_site(const CallSite& site) noexcept {
    const native::CallSiteEntry entry{.name = site.name, .file = site.file, .line = site.line};
    append_to_names(std::as_bytes(std::span{&entry, 1}), {});
}

void LiveFile::append_to_names(std::span<const std::byte> head, std::string_view text) noexcept {
    const std::size_t end = name_bytes_ + head.size() + text.size();
    const std::size_t first_page = name_bytes_ / file_alignment * file_alignment;
    if (end > names_.size() || (end > writable_name_bytes_ &&
                                !make_writable(names_.subspan(first_page, end - first_page)))) {
        names_ = {};  // Ids count the names, so none may follow one that is missing.
        return;
    }
    writable_name_bytes_ = (end + page_bytes - 1) / page_bytes * page_bytes;
    std::ranges::copy(std::as_bytes(std::span{text}),
                      std::ranges::copy(head, &names_[name_bytes_]).out);
    publish_number(header().names.bytes, name_bytes_ = end);
}

bool LiveFile::has_own_descriptor() noexcept {
    if (const char* const path = path_; identity_of(descriptor_) != identity_) {
        descriptor_ =
            path != nullptr && identity_of(path) == identity_ ? open(path, O_RDWR | O_CLOEXEC) : -1;
        errno = EBADF;
    }
    return descriptor_ >= 0;
}

int LiveFile::append(std::string_view chunks) noexcept {
    if (!has_own_descriptor() || !write_at(descriptor_, chunks, mapping_.size() + chunk_bytes_)) {
        return errno;
    }
    if (!make_writable(mapping_.first(page_bytes))) {
        return EIO;
    }
    publish_number(header().file.extents[0].bytes, chunk_bytes_ += chunks.size());
    return 0;
}

void LiveFile::note(const native::Progress& progress) noexcept {
    if (make_writable(mapping_.first(page_bytes))) {
        header().progress[++notes_ % 2] = progress;
        publish_number(header().current, notes_ % 2);
    }
}

/// The last of the chunks move into the room that the mapping had, so the work does not grow with
/// the file. It is whole at every step.
void LiveFile::shrink() noexcept {
    native::FileHeader whole{.extents = {{{mapping_.size(), chunk_bytes_}}}};
    const auto write_header = [&] {
        return write_at(descriptor_, {reinterpret_cast<const char*>(&whole), sizeof(whole)}, 0);
    };
    const std::uint64_t moved =
        std::min<std::uint64_t>(chunk_bytes_, mapping_.size() - sizeof(whole));
    const std::uint64_t staying = chunk_bytes_ - moved;
    bool is_sound = write_header();
    // The mapping is only memory by now, and its first page is no block's.
    const std::span buffer{reinterpret_cast<char*>(mapping_.data()), file_alignment};
    for (std::uint64_t done = 0; is_sound && done < moved; done += buffer.size()) {
        const std::size_t bytes = std::min<std::uint64_t>(buffer.size(), moved - done);
        is_sound = pread(descriptor_, buffer.data(), bytes,
                         static_cast<off_t>(mapping_.size() + staying + done)) ==
                       static_cast<ssize_t>(bytes) &&
                   write_at(descriptor_, {buffer.data(), bytes}, sizeof(whole) + done);
    }
    whole.extents = {{{mapping_.size(), staying}, {sizeof(whole), moved}}};
    if (is_sound && write_header()) {
        [[maybe_unused]] const int only_larger_if_it_fails = ftruncate(
            descriptor_,
            static_cast<off_t>(staying > 0 ? mapping_.size() + staying : sizeof(whole) + moved));
    }
}

void LiveFile::close(bool is_complete) noexcept {
    stop_mirroring_names_to(*this);
    bool is_detached = false;
    {
        // Other threads still hold blocks. They find zeros there from now on, and no file.
        const std::scoped_lock lock{session_mutex};
        const std::scoped_lock own_lock{mutex_};
        is_closed_ = true;
        free_slots_.clear();
        is_detached =
            mmap(mapping_.data(), mapping_.size(), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED;
    }
    if (has_own_descriptor()) {
        if (is_complete && is_detached) {
            shrink();
        }
        ::close(descriptor_);
    }
    if (has_draft_name_) {
        unlink(draft_path_.c_str());
    }
}

void LiveFile::forget() noexcept {
    unmap_pages(mapping_);
    if (mapping_.empty() || identity_ == decltype(identity_){} ||
        identity_of(descriptor_) == identity_) {
        ::close(descriptor_);
    }
}

}  // namespace tare::detail
