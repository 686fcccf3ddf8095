#include "harness/history/commit_places.hpp"

#include <algorithm>

namespace tare::harness {
namespace {

bool abbreviates(const std::string& shorter, const std::string& hash) {
    constexpr std::size_t least_digits = 7;
    return shorter.size() >= least_digits && hash.starts_with(shorter) &&
           hash.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

void CommitPlaces::keep_earlier(const Place& run) {
    if (const auto& commit = std::get<std::string>(run); !commit.empty()) {
        Place& place = places_.try_emplace(spelling_of(commit), run).first->second;
        place = std::min(place, run);
    }
}

std::string CommitPlaces::spelling_of(const std::string& commit) const {
    const auto next = places_.lower_bound(commit);
    if (next != places_.end() && abbreviates(commit, next->first)) {
        return next->first;
    }
    if (next != places_.begin() && abbreviates(std::prev(next)->first, commit)) {
        return std::prev(next)->first;
    }
    return commit;
}

}  // namespace tare::harness
