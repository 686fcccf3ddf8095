#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace tare::detail {

/// The lengths of one row's calls, for exact quantiles. Once there are many, it counts how often
/// each length comes. Calls that follow one another in T ns have at most sqrt(2 T) distinct
/// lengths, so the memory does not follow the calls.
class Lengths {
public:
    /// `nanoseconds` is not negative.
    void add(std::int64_t nanoseconds) {
        if (counts_ != nullptr && nanoseconds < short_ns) {
            ++counts_->of_short[static_cast<std::size_t>(nanoseconds)];
        } else {
            add_slowly(nanoseconds);
        }
    }

    /// By nearest rank, among all that were added, of which there are `count`.
    std::int64_t percentile(std::uint64_t percent, std::uint64_t count);

private:
    static constexpr std::int64_t short_ns = 2048;

    struct Counts {
        std::vector<std::uint64_t> of_short = std::vector<std::uint64_t>(short_ns);
        std::unordered_map<std::int64_t, std::uint64_t> of_long;
    };

    void add_slowly(std::int64_t nanoseconds);

    std::vector<std::int64_t> few_;
    std::unique_ptr<Counts> counts_;
};

}  // namespace tare::detail
