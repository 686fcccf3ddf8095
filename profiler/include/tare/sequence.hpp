#pragma once

#include <cstdint>

#include <tare/detail/linked_name.hpp>
#include <tare/ranges.hpp>

namespace tare {

/// Ties a forward operator to the backward node that it created.
struct Sequence {
    std::int64_t number = -1;  ///< Negative: no link.
    std::uint32_t thread = 0;  ///< The thread that drew the number, as traces number it.
};

/// Draws this thread's next number, from 0, whether or not a recording runs.
Sequence next_sequence() noexcept;

/// Tags this thread's innermost range as the forward operator of `sequence`. Reads no clock.
inline void link_forward(Sequence sequence) noexcept {
    detail::Shipped::link<detail::Kind::forward>({sequence.number, sequence.thread});
}

/// Tags this thread's innermost range as the backward node of `sequence`. Reads no clock.
inline void link_backward(Sequence sequence) noexcept {
    detail::Shipped::link<detail::Kind::backward>({sequence.number, sequence.thread});
}

/// push() and link_forward() in one. NVTX mode can label a range only if it begins this way.
inline void push_forward(const Name& name, Sequence sequence) noexcept {
    detail::push_linked<detail::Kind::forward>(detail::label_of(name),
                                               {sequence.number, sequence.thread});
}

/// push() and link_backward() in one, likewise.
inline void push_backward(const Name& name, Sequence sequence) noexcept {
    detail::push_linked<detail::Kind::backward>(detail::label_of(name),
                                                {sequence.number, sequence.thread});
}

}  // namespace tare
