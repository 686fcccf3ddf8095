#include "profiler/model/lengths.hpp"

#include <algorithm>
#include <utility>

namespace tare::detail {

void Lengths::add_slowly(std::int64_t nanoseconds) {
    if (counts_ != nullptr) {
        ++counts_->of_long[nanoseconds];
        return;
    }
    few_.push_back(nanoseconds);
    if (std::ssize(few_) == 2 * short_ns) {
        counts_ = std::make_unique<Counts>();
        for (const std::int64_t each : std::exchange(few_, {})) {
            add(each);
        }
    }
}

std::int64_t Lengths::percentile(std::uint64_t percent, std::uint64_t count) {
    const std::uint64_t rank = (count * percent + 99) / 100;
    if (counts_ == nullptr) {
        if (few_.empty()) {
            return 0;
        }
        const auto at = few_.begin() + static_cast<std::ptrdiff_t>(rank - 1);
        std::nth_element(few_.begin(), at, few_.end());
        return *at;
    }
    std::uint64_t seen = 0;
    for (std::size_t length = 0; length < counts_->of_short.size(); ++length) {
        seen += counts_->of_short[length];
        if (seen >= rank) {
            return static_cast<std::int64_t>(length);
        }
    }
    std::vector<std::pair<std::int64_t, std::uint64_t>> rest{counts_->of_long.begin(),
                                                             counts_->of_long.end()};
    std::ranges::sort(rest);
    return std::ranges::find_if(rest,
                                [&](const auto& each) { return (seen += each.second) >= rank; })
        ->first;
}

}  // namespace tare::detail
