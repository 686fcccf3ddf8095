#pragma once

#include <new>
#include <type_traits>
#include <utility>

#include <tare/detail/pages.hpp>

namespace tare::detail {

/// Small objects in memory straight from the kernel, which is reused and never given back. Its user
/// holds a lock.
template <class T>
class ObjectPool {
    static_assert(std::is_trivially_destructible_v<T>);

public:
    /// Null on failure.
    T* make() noexcept {
        if (spare_ != nullptr) {
            return new (std::exchange(spare_, spare_->next)) T;
        }
        if (unused_.size() < sizeof(T)) {
            unused_ = map_pages(4 * page_bytes);
        }
        return unused_.empty() ? nullptr
                               : new (std::exchange(unused_, unused_.subspan(sizeof(T))).data()) T;
    }

    void recycle(T* object) noexcept { spare_ = new (object) Spare{spare_}; }

private:
    struct Spare {
        Spare* next;
    };

    Spare* spare_ = nullptr;
    Memory unused_;
};

}  // namespace tare::detail
