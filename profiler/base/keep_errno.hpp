#pragma once

#include <cerrno>

namespace tare::detail {

/// Preserves errno: a range may sit between a failing call and the host's check of errno.
class KeepErrno {
public:
    KeepErrno() = default;
    KeepErrno(const KeepErrno&) = delete;
    KeepErrno& operator=(const KeepErrno&) = delete;
    ~KeepErrno() { errno = saved_; }

private:
    int saved_ = errno;
};

}  // namespace tare::detail
