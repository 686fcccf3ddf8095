#include "profiler/record/thread_identity.hpp"

#include <sys/prctl.h>

#include <atomic>

#include <tare/sequence.hpp>

namespace tare {

std::uint32_t detail::this_thread_number() noexcept {
    static constinit std::atomic<std::uint32_t> threads_seen{0};
    static constinit thread_local std::uint32_t number = 0;
    if (number == 0) {
        number = ++threads_seen;
    }
    return number;
}

detail::ThreadIdentity detail::this_thread_identity() noexcept {
    ThreadIdentity identity{.number = this_thread_number()};
    prctl(PR_GET_NAME, identity.name.data());
    return identity;
}

Sequence next_sequence() noexcept {
    static constinit thread_local std::int64_t drawn = 0;
    return {drawn++, detail::this_thread_number()};
}

}  // namespace tare
