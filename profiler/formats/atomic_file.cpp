#include "profiler/formats/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fmt/format.h>

namespace tare::detail {

AtomicFile::AtomicFile(std::filesystem::path path) : path_{std::move(path)}, target_{path_} {
    struct stat existing{};
    const bool exists = stat(path_.c_str(), &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) {
        descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    } else {
        if (exists) {
            target_ = std::filesystem::canonical(path_);  // Replace a link's file, not the link.
        }
        static constinit std::atomic<unsigned> drafts{0};
        do {
            draft_ = target_.parent_path() / fmt::format(".tare-{}-{}.tmp", getpid(), drafts++);
            descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        } while (descriptor_ < 0 && errno == EEXIST);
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

void AtomicFile::write(std::string_view bytes) {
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
    if (draft_.empty()) {
        return;
    }
    if (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0 ||
        rename(draft_.c_str(), target_.c_str()) != 0) {
        fail(errno);
    }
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
