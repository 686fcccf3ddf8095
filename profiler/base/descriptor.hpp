#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "profiler/base/keep_errno.hpp"

namespace tare::detail {

/// Owns an open file, or none if its number is negative.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) noexcept : number_{number} {}
    Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) {
            const KeepErrno keep_errno;
            close(number_);
        }
    }

    [[nodiscard]] int get() const noexcept { return number_; }
    explicit operator bool() const noexcept { return number_ >= 0; }

private:
    int number_ = -1;
};

/// Tells files apart, whatever their names. It is all zeros for one that is not there.
using FileIdentity = std::pair<dev_t, ino_t>;

inline FileIdentity identity_of(int descriptor) noexcept {
    struct stat status{};
    fstat(descriptor, &status);
    return {status.st_dev, status.st_ino};
}

inline FileIdentity identity_of(const char* path) noexcept {
    struct stat status{};
    stat(path, &status);
    return {status.st_dev, status.st_ino};
}

}  // namespace tare::detail
