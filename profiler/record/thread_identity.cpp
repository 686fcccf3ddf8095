#include "profiler/record/thread_identity.hpp"

#include <sys/prctl.h>

#include <atomic>

#include <tare/sequence.hpp>

namespace tare {

namespace {
constinit thread_local decltype(detail::ThreadIdentity::name) given_name{};
}

void detail::name_this_thread(std::string_view name) noexcept {
    given_name = {};
    name.copy(given_name.data(), given_name.size() - 1);
}

std::uint32_t detail::this_thread_number() noexcept {
    static constinit std::atomic<std::uint32_t> threads_seen{0};
    static constinit thread_local std::uint32_t number = 0;
    if (number == 0) {
        number = ++threads_seen;
    }
    return number;
}

detail::ThreadIdentity detail::this_thread_identity() noexcept {
    ThreadIdentity identity{this_thread_number(), given_name};
    if (given_name.front() == '\0') {
        prctl(PR_GET_NAME, identity.name.data());
    }
    return identity;
}

Sequence next_sequence() noexcept {
    static constinit thread_local std::int64_t drawn = 0;
    return {drawn++, detail::this_thread_number()};
}

}  // namespace tare
