#include "harness/live/cost/profile_shares.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "harness/measure/attribution.hpp"

namespace tare::harness {

void ProfileShares::add_run(const SelfTimesByName& self_times) {
    double total = 0;
    for (const auto& [name, self_ns] : self_times) {
        total += self_ns;
    }
    if (total <= 0) {
        return;
    }
    ++runs_;
    for (const auto& [name, self_ns] : self_times) {
        Sums& sums = sums_[name];
        sums.shares += self_ns / total;
        sums.squares += std::pow(self_ns / total, 2);
    }
}

std::vector<std::string> ProfileShares::names() const {
    std::vector<std::string> names(sums_.size());
    std::ranges::transform(sums_, names.begin(), [](const auto& each) { return each.first; });
    return names;
}

Uncertain ProfileShares::percent_of(const std::string& name) const {
    const auto found = sums_.find(name);
    const Sums sums = found != sums_.end() ? found->second : Sums{};
    const auto count = static_cast<double>(runs_);
    const double mean = sums.shares / count;
    const double variance = std::max(0.0, sums.squares - count * mean * mean) / (count - 1);
    return {100 * mean, 100 * std::sqrt(variance / count), count - 1};
}

std::optional<ProfileScore> score_profile(const ProfileShares& traced,
                                          const ProfileShares& sampled) {
    if (traced.runs() < 2 || sampled.runs() < 2) {
        return std::nullopt;
    }
    std::vector<std::string> names;
    std::ranges::set_union(traced.names(), sampled.names(), std::back_inserter(names));
    const double errors_in_interval =
        half_width({0, 1, static_cast<double>(traced.runs() + sampled.runs() - 2)}, tail_of_95);
    SelfTimes truth;
    SelfTimes profile;
    ProfileScore score{};
    for (const std::string& name : names) {
        const Uncertain by_samples = sampled.percent_of(name);
        const Uncertain by_trace = traced.percent_of(name);
        truth.push_back(by_samples.value);
        profile.push_back(by_trace.value);
        const double gap = std::abs(by_trace.value - by_samples.value);
        const double doubt = errors_in_interval * std::hypot(by_trace.error, by_samples.error);
        score.error_pct += doubt / 2;
        if (gap > std::max(1.0, doubt)) {
            score.bent.push_back({name, by_samples.value, by_trace.value});
        }
    }
    score.misattributed_pct = misattributed_pct(truth, profile);
    score.names = names.size();
    constexpr std::size_t most_bent = 3;
    std::ranges::stable_sort(score.bent, std::greater{}, [](const BentRow& row) {
        return std::abs(row.traced_pct - row.sampled_pct);
    });
    score.bent.resize(std::min(score.bent.size(), most_bent));
    return score;
}

}  // namespace tare::harness
