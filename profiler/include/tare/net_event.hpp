#pragma once

#include <cstdint>
#include <string_view>

namespace tare {

/// Negative or empty fields are omitted. The texts are copied.
struct NetEvent {
    std::string_view name{};
    std::string_view category{};
    int op = -1;  ///< An index into the tracer's operators.
    int task = -1;
    int stream = -1;
    int thread = -1;  ///< The lane to draw it on, in place of its own thread's.
    std::int64_t iteration = -1;
};

}  // namespace tare
