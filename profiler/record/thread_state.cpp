#include "profiler/record/thread_state.hpp"

#include <pthread.h>
#include <sys/prctl.h>

#include <tare/sequence.hpp>

#include "profiler/base/keep_errno.hpp"
#include "profiler/record/object_pool.hpp"
#include "profiler/record/session_mutex.hpp"
#include "profiler/record/writer.hpp"

namespace tare {
namespace detail {

constinit thread_local std::uintptr_t thread_state_address TARE_DETAIL_INITIAL_EXEC =
    has_no_state_yet;

namespace {

// Guarded by the session lock.
constinit ObjectPool<ThreadState> thread_states;
constinit std::uint32_t threads_numbered = 0;

void on_thread_exit(void* value) noexcept {
    auto* const state = static_cast<ThreadState*>(value);
    while (state->writers != nullptr) {
        retire_writer(*state->writers->cursor);
    }
    thread_state_address = has_exited;
    const std::lock_guard lock{session_mutex};
    thread_states.recycle(state);
}

}  // namespace

ThreadState* make_thread_state() noexcept {
    // A key rather than a thread_local destructor: key destructors run later, so ranges in the
    // host's own thread_local destructors are still recorded.
    static pthread_key_t key;
    static const bool has_key = pthread_key_create(&key, on_thread_exit) == 0;
    if (thread_state_address == has_exited || !has_key || session_mutex.is_held_by_this_thread()) {
        return nullptr;
    }
    const KeepErrno keep_errno;
    ThreadState* state = nullptr;
    {
        const std::lock_guard lock{session_mutex};
        state = thread_states.make();
        if (state != nullptr) {
            state->identity.number = ++threads_numbered;
        }
    }
    // First, as the next call may allocate, and a range in the host's allocator then needs the
    // state.
    thread_state_address = reinterpret_cast<std::uintptr_t>(state);
    if (state != nullptr && pthread_setspecific(key, state) != 0) {
        on_thread_exit(state);
        return nullptr;
    }
    return state;
}

void name_this_thread(std::string_view name) noexcept {
    if (ThreadState* const state = this_thread_state()) {
        auto& given = state->identity.name = {};
        name.copy(given.data(), given.size() - 1);
    }
}

std::uint32_t this_thread_number() noexcept {
    const ThreadState* const state = this_thread_state();
    return state != nullptr ? state->identity.number : 0;
}

ThreadIdentity this_thread_identity() noexcept {
    const ThreadState* const state = this_thread_state();
    ThreadIdentity identity = state != nullptr ? state->identity : ThreadIdentity{};
    if (identity.name.front() == '\0') {
        prctl(PR_GET_NAME, identity.name.data());
    }
    return identity;
}

}  // namespace detail

Sequence next_sequence() noexcept {
    detail::ThreadState* const state = detail::this_thread_state();
    return state != nullptr ? Sequence{state->sequence_numbers_drawn++, state->identity.number}
                            : Sequence{};
}

}  // namespace tare
