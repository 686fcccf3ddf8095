#include "profiler/base/fault_guard.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <utility>

#include <tare/detail/own_pages.hpp>

#include "profiler/base/keep_errno.hpp"
#include "profiler/base/wipe_in_children.hpp"

namespace tare::detail {
namespace {

struct GuardedMapping {
    enum class State : std::uint8_t { unused, changing, mapped, detached };

    std::atomic<State> state;
    std::atomic<std::byte*> start;
    std::atomic<std::size_t> bytes;
    std::atomic<std::atomic<bool>*> has_faulted;
};
using State = GuardedMapping::State;

/// A child inherits none of the mappings, and may put its own at their addresses.
struct ProcessState {
    std::array<GuardedMapping, 128> mappings;
    std::atomic<bool> is_installing;
};
constinit OnOwnPages<ProcessState> process_state;

bool cover_with_zeros(std::byte* start, std::size_t bytes) noexcept {
    return mmap(start, bytes, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

bool absorb_fault(const std::byte* address) noexcept {
    const KeepErrno keep_errno;
    for (const GuardedMapping& mapping : process_state.value.mappings) {
        const State state = mapping.state;
        std::byte* const start = mapping.start;
        if (state < State::mapped || address < start || address >= start + mapping.bytes) {
            continue;
        }
        // The fault may have been raised just before another thread detached the mapping.
        if (state == State::detached) {
            return true;
        }
        *mapping.has_faulted = true;
        return cover_with_zeros(start, mapping.bytes);
    }
    return false;
}

// The host's handlers may call, or restore, the handler that they replaced. So each action of the
// host's that tare goes in front of gets a handler of its own, and no chain can form a loop.
constexpr std::size_t most_layers = 16;
constinit std::array<struct sigaction, most_layers> actions_behind{};
constinit std::atomic<std::size_t> layers{0};

void pass_on(const struct sigaction& action, siginfo_t* info, void* context) noexcept {
    const bool was_sent = info->si_code <= 0;
    if (action.sa_handler == SIG_IGN && was_sent) {
        return;
    }
    const bool is_fatal = action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN;
    if (is_fatal || (static_cast<unsigned>(action.sa_flags) & SA_RESETHAND) != 0) {
        static_cast<void>(std::signal(SIGBUS, SIG_DFL));
    }
    if (is_fatal) {
        static_cast<void>(std::raise(SIGBUS));  // It is delivered where this handler returns to.
    } else if ((action.sa_flags & SA_SIGINFO) != 0) {
        action.sa_sigaction(SIGBUS, info, context);
    } else {
        action.sa_handler(SIGBUS);
    }
}

template <std::size_t layer>
void handle(int /*signal*/, siginfo_t* info, void* context) noexcept {
    if (info->si_code <= 0 || !absorb_fault(static_cast<std::byte*>(info->si_addr))) {
        pass_on(actions_behind[layer], info, context);
    }
}

constexpr auto handlers = []<std::size_t... layer>(std::index_sequence<layer...>) {
    return std::array<void (*)(int, siginfo_t*, void*), most_layers>{&handle<layer>...};
}(std::make_index_sequence<most_layers>{});

bool is_tares(const struct sigaction& action) noexcept {
    return std::ranges::find(handlers, action.sa_sigaction) != handlers.end();
}

void install_before(const struct sigaction& hosts) noexcept {
    std::size_t layer = 0;
    while (layer < layers && (actions_behind[layer].sa_handler != hosts.sa_handler ||
                              actions_behind[layer].sa_flags != hosts.sa_flags)) {
        ++layer;
    }
    if (layer == most_layers) {
        return;
    }
    if (layer == layers) {
        actions_behind[layer] = hosts;
        ++layers;
    }
    struct sigaction own = hosts;
    own.sa_sigaction = handlers[layer];
    // Go's runtime insists on SA_ONSTACK.
    own.sa_flags = (hosts.sa_flags & (SA_RESTART | SA_NODEFER)) | SA_SIGINFO | SA_ONSTACK;
    struct sigaction replaced{};
    sigaction(SIGBUS, &own, &replaced);
    if (replaced.sa_handler != hosts.sa_handler && !is_tares(replaced)) {
        sigaction(SIGBUS, &replaced, nullptr);  // The host installed it just now.
    }
}

}  // namespace

bool guard_mapping(std::span<std::byte> mapping, std::atomic<bool>& has_faulted) noexcept {
    [[maybe_unused]] static const bool is_wiped = wipe_in_children(process_state.value);
    renew_fault_guard();
    for (const State reusable : {State::unused, State::detached}) {
        for (GuardedMapping& entry : process_state.value.mappings) {
            if (State seen = reusable; entry.state.compare_exchange_strong(seen, State::changing)) {
                entry.start = mapping.data();
                entry.bytes = mapping.size();
                entry.has_faulted = &has_faulted;
                entry.state = State::mapped;
                return true;
            }
        }
    }
    return false;
}

bool detach_mapping(std::span<std::byte> mapping) noexcept {
    if (!cover_with_zeros(mapping.data(), mapping.size())) {
        return false;
    }
    for (GuardedMapping& entry : process_state.value.mappings) {
        if (entry.start == mapping.data()) {
            entry.state = State::detached;
        }
    }
    return true;
}

void renew_fault_guard() noexcept {
    sigset_t bus_error;
    sigemptyset(&bus_error);
    sigaddset(&bus_error, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &bus_error, nullptr);
    struct sigaction present{};
    if (sigaction(SIGBUS, nullptr, &present) == 0 && !is_tares(present) &&
        !process_state.value.is_installing.exchange(true)) {
        install_before(present);
        process_state.value.is_installing = false;
    }
}

}  // namespace tare::detail
