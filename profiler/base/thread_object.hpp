#pragma once

#include <pthread.h>

#include <utility>

namespace tare::detail {

/// Makes the calling thread's one `T`, and points `own`, a thread_local, to it. When the thread
/// exits, the object is deleted and `own` is cleared.
///
/// A thread_local object would take more of the scarce static TLS. It could also not be made again
/// if other destructors use it after its own has run, as a key's value can.
template <class T>
[[gnu::cold]] T& make_thread_object(T*& own) {
    static const pthread_key_t owner = [] {
        pthread_key_t key{};
        pthread_key_create(
            &key, [](void* pointer) { delete std::exchange(*static_cast<T**>(pointer), nullptr); });
        return key;
    }();
    own = new T;
    pthread_setspecific(owner, static_cast<void*>(&own));
    return *own;
}

}  // namespace tare::detail
