#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tare::detail {

inline constexpr int max_json_depth = 64;

/// Turns the JSON that real tools write into strict JSON with the same lines. NaN and Infinity
/// become null, and strings may hold raw control bytes and bad UTF-8.
class StrictJson {
public:
    /// Appends to `out` what `text` converts to, and returns how much of `text` that was. Unless
    /// this is the last piece, a few bytes are left for the next. Throws std::runtime_error past
    /// `max_json_depth`.
    std::size_t convert(std::string_view text, bool is_last, std::string& out);

private:
    bool in_string_ = false;
    int depth_ = 0;
    std::size_t line_ = 1;
};

/// Throws std::runtime_error if `start`, a file's first bytes, is UTF-16 or binary.
void require_utf8(std::string_view start);

}  // namespace tare::detail
