#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace tare::detail {

/// The durations of one row's calls, for exact quantiles. With many calls it becomes a histogram:
/// consecutive calls within T ns have at most sqrt(2 T) distinct durations, which bounds the
/// memory.
class Lengths {
public:
    /// `nanoseconds` is not negative.
    void add(std::int64_t nanoseconds) {
        if (const auto index = static_cast<std::size_t>(nanoseconds);
            kept_ != nullptr && index < kept_->of_short.size()) {
            ++kept_->of_short[index];
        } else {
            add_slowly(nanoseconds);
        }
    }

    /// The nearest-rank percentile. `count` is the number of durations added.
    std::int64_t percentile(std::uint64_t percent, std::uint64_t count);

private:
    static constexpr std::int64_t short_ns = 2048;

    /// Either `few` has every duration, or the other two count them.
    struct Kept {
        std::vector<std::int64_t> few;
        std::vector<std::uint64_t> of_short;
        std::unordered_map<std::int64_t, std::uint64_t> of_long;
    };

    void add_slowly(std::int64_t nanoseconds);

    std::unique_ptr<Kept> kept_;  // Behind a pointer, to keep a row small.
};

}  // namespace tare::detail
