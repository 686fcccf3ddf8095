#include "profiler/model/lengths.hpp"

#include <algorithm>
#include <utility>

namespace tare::detail {

void Lengths::add_slowly(std::int64_t nanoseconds) {
    if (kept_ == nullptr) {
        kept_ = std::make_unique<Kept>();
    }
    if (!kept_->of_short.empty()) {
        ++kept_->of_long[nanoseconds];
        return;
    }
    kept_->few.push_back(nanoseconds);
    if (std::ssize(kept_->few) == 2 * short_ns) {
        kept_->of_short.resize(short_ns);
        for (const std::int64_t each : std::exchange(kept_->few, {})) {
            add(each);
        }
    }
}

std::int64_t Lengths::percentile(std::uint64_t percent, std::uint64_t count) {
    const std::uint64_t rank = (count * percent + 99) / 100;
    if (kept_ == nullptr) {
        return 0;
    }
    if (kept_->of_short.empty()) {
        const auto at = kept_->few.begin() + static_cast<std::ptrdiff_t>(rank - 1);
        std::ranges::nth_element(kept_->few, at);
        return *at;
    }
    std::uint64_t seen = 0;
    for (std::size_t length = 0; length < kept_->of_short.size(); ++length) {
        seen += kept_->of_short[length];
        if (seen >= rank) {
            return static_cast<std::int64_t>(length);
        }
    }
    std::vector<std::pair<std::int64_t, std::uint64_t>> rest{kept_->of_long.begin(),
                                                             kept_->of_long.end()};
    std::ranges::sort(rest);
    return std::ranges::find_if(rest,
                                [&](const auto& each) { return (seen += each.second) >= rank; })
        ->first;
}

}  // namespace tare::detail
