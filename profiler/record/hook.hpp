#pragma once

#include <cstddef>
#include <cstdint>

namespace tare::detail {

/// A hook is a callback by which another runtime, such as an interpreter, begins and ends ranges.
/// Calling it takes time that tare's own events do not show, and that differs by what was called.
/// So a name belongs to one of these kinds, and each kind's cost is calibrated. Files hold these
/// numbers.
enum class Hook : std::uint8_t {
    none,
    python_function,
    python_generator,  ///< Each time that a generator or a coroutine resumes.
    c_function,
    c_method,
    torch_operator,
};

/// Files have four bits for a kind.
inline constexpr std::size_t most_hooks = 16;

}  // namespace tare::detail
