#pragma once

#include <cstddef>

namespace tare::detail {

#ifdef __x86_64__
inline constexpr std::size_t largest_page_bytes = std::size_t{4} << 10;
#else
inline constexpr std::size_t largest_page_bytes = std::size_t{64} << 10;
#endif

/// A static `value` that shares no page with other data, so that the kernel can zero it in child
/// processes. It is padded and not aligned, since a loader need not honour a large alignment.
/// `T` must begin as all zeros: only such data lies in anonymous memory.
template <class T>
struct OnOwnPages {
    // NOLINTBEGIN(modernize-avoid-c-arrays): <array> is slow to compile.
    char before[largest_page_bytes]{};
    T value{};
    char after[largest_page_bytes]{};
    // NOLINTEND(modernize-avoid-c-arrays)
};

}  // namespace tare::detail
