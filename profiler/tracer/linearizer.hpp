#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>

namespace tare::detail {

/// Moves one thread's whole microseconds apart, so that no event has a length of zero. What it
/// adds, it takes back out of later gaps.
class Linearizer {
public:
    /// Takes the times in their recorded order. Throws std::logic_error if they go back.
    std::int64_t operator()(std::int64_t time) {
        time += offset_;
        if (previous_) {
            const std::int64_t gap = time - *previous_;
            if (gap < 0) {
                throw std::logic_error{"a thread's times go backwards"};
            }
            const std::int64_t taken_back = gap > 2 ? std::min(offset_, gap - 1) : 0;
            const std::int64_t shift = gap <= 1 ? 1 : -taken_back;
            time += shift;
            offset_ += shift;
        }
        previous_ = time;
        return time;
    }

private:
    std::optional<std::int64_t> previous_;
    std::int64_t offset_ = 0;
};

}  // namespace tare::detail
