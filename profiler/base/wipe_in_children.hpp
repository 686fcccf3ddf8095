#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include <tare/detail/own_pages.hpp>

namespace tare::detail {

/// From now on, every child process finds `value` all zeros, however the child was made. It must be
/// the value of an OnOwnPages. Returns false before Linux 4.14.
template <class T>
bool wipe_in_children(T& value) noexcept {
    auto* const start = reinterpret_cast<char*>(&value);
    const std::size_t into_page =
        reinterpret_cast<std::uintptr_t>(start) %
        std::min(largest_page_bytes, static_cast<std::size_t>(getpagesize()));
    return madvise(start - into_page, into_page + sizeof(T), MADV_WIPEONFORK) == 0;
}

}  // namespace tare::detail
