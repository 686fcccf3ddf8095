#include "profiler/base/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "profiler/base/write_signals.hpp"

namespace tare::detail {
namespace {

std::array<char, 40> link_to(int descriptor) noexcept {
    std::array<char, 40> path{"/proc/thread-self/fd/"};
    std::to_chars(std::ranges::find(path, '\0'), &path.back(), descriptor);
    return path;
}

/// Returns -1 unless the file system can give the file a name later.
int open_unnamed_file(const std::filesystem::path& folder) noexcept {
    const int descriptor =
        open(folder.empty() ? "." : folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0666);
    if (descriptor >= 0 && access(link_to(descriptor).data(), F_OK) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

bool give_name(int unnamed_file, const char* path) noexcept {
    return linkat(AT_FDCWD, link_to(unnamed_file).data(), AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

}  // namespace

AtomicFile::AtomicFile(std::filesystem::path path) : path_{std::move(path)}, target_{path_} {
    struct stat existing{};
    const bool exists = stat(path_.c_str(), &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) {
        descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
        is_direct_ = true;
    } else {
        if (exists) {
            target_ = std::filesystem::canonical(path_);  // Replace a link's file, not the link.
        }
        descriptor_ = open_unnamed_file(target_.parent_path());
        if (descriptor_ < 0) {
            name_draft([&](const char* name) {
                descriptor_ = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
                return descriptor_ >= 0;
            });
        }
        if (descriptor_ >= 0 && exists) {
            fchmod(descriptor_, existing.st_mode & 0777);
        }
    }
    if (descriptor_ < 0) {
        fail(errno);
    }
}

AtomicFile::~AtomicFile() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
    if (!draft_.empty()) {
        unlink(draft_.c_str());
    }
}

void AtomicFile::name_draft(const std::function<bool(const char*)>& create) {
    static constinit std::atomic<unsigned> drafts{0};
    for (;;) {
        std::filesystem::path name =
            target_.parent_path() / fmt::format(".tare-{}-{}.tmp", getpid(), drafts++);
        if (create(name.c_str())) {
            draft_ = std::move(name);
            return;
        }
        if (errno != EEXIST) {
            fail(errno);
        }
    }
}

void AtomicFile::write(std::string_view bytes) {
    const NoWriteSignals no_signals;
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            fail(errno);
        }
    }
}

void AtomicFile::commit() {
    if (!is_direct_) {
        sync();
        commit_by([this](const std::filesystem::path& draft) {
            if (close(std::exchange(descriptor_, -1)) != 0 ||
                rename(draft.c_str(), target_.c_str()) != 0) {
                fail(errno);
            }
        });
    }
}

void AtomicFile::sync() const {
    if (fsync(descriptor_) != 0) {
        fail(errno);
    }
}

void AtomicFile::commit_by(const std::function<void(const std::filesystem::path&)>& move) {
    if (draft_.empty()) {
        name_draft([&](const char* name) { return give_name(descriptor_, name); });
    }
    move(draft_);
    draft_.clear();
}

void AtomicFile::fail(int error) const {
    throw std::system_error{error, std::generic_category(),
                            fmt::format("{}: cannot be written", path_.string())};
}

void check_writable(const std::filesystem::path& path) {
    // Opening a pipe just to try it would end its reader's input.
    if (std::error_code ignored; !std::filesystem::is_fifo(path, ignored)) {
        const AtomicFile trial{path};
    }
}

}  // namespace tare::detail
