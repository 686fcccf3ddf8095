#include "profiler/analysis/nearest_names.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

namespace tare::detail {
namespace {

std::string in_lower_case(std::string_view text) {
    std::string lower{text};
    for (char& letter : lower) {
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return lower;
}

/// Levenshtein's distance: the letters to add, remove or replace.
std::size_t edits_between(std::string_view from, std::string_view to) {
    std::vector<std::size_t> edits(to.size() + 1);
    std::iota(edits.begin(), edits.end(), std::size_t{0});
    for (const char letter : from) {
        std::size_t diagonal = edits[0]++;
        for (std::size_t at = 1; at < edits.size(); ++at) {
            const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
            diagonal =
                std::exchange(edits[at], std::min({replaced, edits[at] + 1, edits[at - 1] + 1}));
        }
    }
    return edits.back();
}

}  // namespace

std::vector<std::string> nearest_names(std::string_view typed, const PlainNames& names) {
    constexpr std::size_t most_names = 5;
    constexpr std::size_t most_compared_letters = 64;  // The work grows with its square.
    const std::string wanted = in_lower_case(typed);
    std::set<std::tuple<std::size_t, std::size_t, std::string_view>> nearest;
    for (NameId id = 1; id <= names.size(); ++id) {
        const std::string name = in_lower_case(names[id]);
        const std::size_t edits = edits_between(wanted.substr(0, most_compared_letters),
                                                name.substr(0, most_compared_letters));
        const bool holds_it = name.find(wanted) != std::string::npos;
        nearest.emplace(holds_it ? std::min<std::size_t>(edits, 1) : edits, edits, names[id]);
        if (nearest.size() > most_names) {
            nearest.erase(std::prev(nearest.end()));
        }
    }
    std::vector<std::string> likeliest;
    for (const auto& [distance, edits, name] : nearest) {
        if (distance <= std::get<0>(*nearest.begin()) + 2) {
            likeliest.emplace_back(name);
        }
    }
    return likeliest;
}

}  // namespace tare::detail
