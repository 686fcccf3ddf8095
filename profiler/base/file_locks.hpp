#pragma once

#include <fcntl.h>

#include <cerrno>

/// The two advisory locks of a trace's file. Each belongs to an open file description, and lasts
/// while a descriptor or a mapping refers to it. Where a file system has no locks, every lock is
/// granted.
namespace tare::detail {

namespace file_locks {

inline constexpr off_t writers_byte = 0;
inline constexpr off_t readers_byte = 1;

inline bool set(int descriptor, int command, short type, off_t byte) noexcept {
    const struct flock lock{.l_type = type, .l_whence = 0, .l_start = byte, .l_len = 1, .l_pid = 0};
    int result = 0;
    do {
        result = fcntl(descriptor, command, &lock);
    } while (result != 0 && errno == EINTR);
    return result == 0 || (errno != EAGAIN && errno != EACCES);
}

}  // namespace file_locks

/// Whoever holds this lock may write the file, or replace it. Returns false if another holds it.
inline bool try_lock_for_writing(int descriptor) noexcept {
    return file_locks::set(descriptor, F_OFD_SETLK, F_WRLCK, file_locks::writers_byte);
}

inline bool is_locked_for_writing(int descriptor) noexcept {
    struct flock lock{.l_type = F_RDLCK,
                      .l_whence = 0,
                      .l_start = file_locks::writers_byte,
                      .l_len = 1,
                      .l_pid = 0};
    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/// While a reader holds this lock, no chunk of the file moves.
inline void lock_for_reading(int descriptor) noexcept {
    file_locks::set(descriptor, F_OFD_SETLKW, F_RDLCK, file_locks::readers_byte);
}

/// Returns false if the file has a reader.
inline bool try_lock_out_readers(int descriptor) noexcept {
    return file_locks::set(descriptor, F_OFD_SETLK, F_WRLCK, file_locks::readers_byte);
}

inline void let_readers_in(int descriptor) noexcept {
    file_locks::set(descriptor, F_OFD_SETLK, F_UNLCK, file_locks::readers_byte);
}

}  // namespace tare::detail
