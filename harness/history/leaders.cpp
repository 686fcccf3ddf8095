#include "harness/history/leaders.hpp"

#include <algorithm>

#include "harness/judge/ties.hpp"

namespace tare::harness {
namespace {

constexpr std::size_t nights_in_a_row = 3;

/// The middle one of the last few.
Estimate recent_value(const Member& member) {
    const std::vector<NightValue>& samples = member.line->samples;
    std::vector<NightValue> last{
        samples.end() - static_cast<std::ptrdiff_t>(std::min(samples.size(), nights_in_a_row)),
        samples.end()};
    std::ranges::sort(last, {}, [](const NightValue& sample) { return sample.value.value; });
    return last[last.size() / 2].value;
}

/// Null, and no figure, if none has a value on that night.
std::pair<const Series*, Estimate> lowest_on(std::size_t night, std::span<const Member> members) {
    std::pair<const Series*, Estimate> lowest{nullptr, {no_figure, no_figure, no_figure}};
    for (const auto& [series, line] : members) {
        const auto found = std::ranges::lower_bound(line->samples, night, {}, &NightValue::night);
        if (found != line->samples.end() && found->night == night &&
            (lowest.first == nullptr || found->value.value < lowest.second.value)) {
            lowest = {series, found->value};
        }
    }
    return lowest;
}

}  // namespace

std::optional<Lead> find_lead(std::vector<Member> rivals) {
    const auto last_night = [](const Member& member) { return member.line->samples.back().night; };
    if (rivals.empty()) {
        return std::nullopt;
    }
    const std::size_t newest = last_night(std::ranges::max(rivals, {}, last_night));
    std::erase_if(rivals, [&](const Member& member) { return last_night(member) < newest; });
    if (rivals.size() < 2) {
        return std::nullopt;
    }
    std::ranges::stable_sort(rivals, {},
                             [](const Member& member) { return recent_value(member).value; });
    const std::span<const Member> others = std::span{rivals}.subspan(1);
    const std::vector<NightValue>& own = rivals.front().line->samples;

    Lead lead{.leader = rivals.front().series, .since = own.front().night};
    for (const Member& other : others) {
        if (are_tied(recent_value(other), recent_value(rivals.front()))) {
            lead.tied.push_back(other.series);
        }
    }
    std::size_t nights_without = 0;
    for (std::size_t index = own.size() - 1; index-- > 0;) {
        const Estimate rival = lowest_on(own[index].night, others).second;
        const bool lacks_it = lead.tied.empty() ? rival.low <= own[index].value.high
                                                : rival.high < own[index].value.low;
        nights_without = lacks_it ? nights_without + 1 : 0;
        if (nights_without == nights_in_a_row) {
            const NightValue& before = own[index + nights_in_a_row - 1];
            const auto [former, value] = lowest_on(before.night, others);
            lead.since = own[index + nights_in_a_row].night;
            lead.former = former;
            lead.former_was_lower = value.high < before.value.low;
            break;
        }
    }
    return lead;
}

}  // namespace tare::harness
