#pragma once

#include <array>
#include <atomic>
#include <string_view>

#include "profiler/record/events.hpp"

namespace tare::detail {

/// The tag of the process's kernel calls. Any thread may set it or read it.
///
/// An interned tag makes the smallest events, but is kept for good, and a program may have a new
/// tag for every step. So after the first tags, each call carries a copy of the text.
class KernelTag {
public:
    /// A longer tag is always interned.
    using Text = std::array<std::uint64_t, 32>;

    void set(std::string_view tag) noexcept;
    void clear() noexcept { id_ = 0; }

    /// 0 if there is none, and `tag_follows` if it is not interned. Acquire, so that whoever
    /// decodes the id also sees its text.
    [[nodiscard]] NameId id() const noexcept { return id_.load(std::memory_order_acquire); }
    /// The latest tag that was not interned.
    std::string_view copy_to(Text& text) const noexcept;

private:
    struct SharedText {
        std::atomic<std::size_t> bytes;
        std::array<std::atomic<std::uint64_t>, std::tuple_size_v<Text>> words;
    };

    std::atomic<NameId> id_{0};
    /// A new text goes into the buffer that is not in use, so a reader never waits.
    std::array<SharedText, 2> texts_{};
    std::atomic<std::uint64_t> texts_set_{0};
    std::atomic<std::size_t> interned_bytes_{0};
};

}  // namespace tare::detail
