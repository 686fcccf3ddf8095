#include "profiler/base/own_descriptors.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <exception>
#include <system_error>

#include "profiler/base/quiet_thread.hpp"

namespace tare::detail {
namespace {

constexpr int standard_descriptors = 3;

/// The calling thread goes on with a table of its own, which has copies of the first `kept`.
void unshare_descriptors(int kept) {
    // By number, since glibc names them only from 2.34 on. Linux has close_range from 5.9 on, and
    // containers allow it where they forbid unshare.
    constexpr long close_range_call = 436;
    constexpr unsigned close_range_unshare = 2;
    if (syscall(close_range_call, kept, ~0U, close_range_unshare) == 0) {
        return;
    }
    if (unshare(CLONE_FILES) != 0) {
        throw std::system_error{errno, std::generic_category(),
                                "a thread cannot have descriptors of its own"};
    }
    // A copy would keep the host's pipes and sockets open after it has closed them.
    const long end = std::min(sysconf(_SC_OPEN_MAX), 1L << 20);
    for (long descriptor = kept; descriptor < end; ++descriptor) {
        syscall(SYS_close, descriptor);
    }
}

void run_apart(void (*prepare)(), const std::function<void()>& job) {
    // With one thread, nothing of the host's runs meanwhile.
    if (__libc_single_threaded != 0) {
        job();
        return;
    }
    std::exception_ptr failure;
    start_quiet_thread([&] {
        try {
            prepare();
            job();
        } catch (...) {
            failure = std::current_exception();
        }
    }).join();
    if (failure) {
        std::rethrow_exception(failure);
    }
}

}  // namespace

void leave_hosts_descriptors() {
    unshare_descriptors(0);
    // Whatever writes to standard error on this thread must not reach a trace. ThreadSanitizer
    // assumes one table for all threads, so under it tare also avoids the host's usual numbers.
#ifdef __SANITIZE_THREAD__
    constexpr int avoided = 200;
#else
    constexpr int avoided = standard_descriptors;
#endif
    for (int taken = 0; taken < avoided; ++taken) {
        syscall(SYS_openat, AT_FDCWD, "/", O_PATH);
    }
}

void run_with_own_descriptors(const std::function<void()>& job) {
    run_apart(leave_hosts_descriptors, job);
}

void run_with_standard_descriptors(const std::function<void()>& job) {
    run_apart([] { unshare_descriptors(standard_descriptors); }, job);
}

}  // namespace tare::detail
