#include "profiler/analysis/straggler.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace tare::detail {

std::vector<double> self_time_of_others(const Summary& summary) {
    std::set<std::string_view> ranks;
    std::map<std::string_view, std::vector<std::int64_t>> by_name;
    for (const SummaryRow& row : summary.rows) {
        ranks.insert(row.rank);
        by_name[row.name].push_back(row.times().self_ns);
    }
    if (ranks.size() < 2) {
        return {};
    }
    for (auto& [name, times] : by_name) {
        std::ranges::sort(times);
    }
    std::vector<double> medians;
    medians.reserve(summary.rows.size());
    for (const SummaryRow& row : summary.rows) {
        const std::vector<std::int64_t>& times = by_name[row.name];
        const std::size_t lacking = ranks.size() - times.size();
        const auto own = static_cast<std::size_t>(
            std::ranges::lower_bound(times, row.times().self_ns) - times.begin());
        const auto other = [&](std::size_t place) {
            return place < lacking ? 0.0
                                   : static_cast<double>(
                                         times[place - lacking + (place - lacking >= own ? 1 : 0)]);
        };
        medians.push_back((other((ranks.size() - 2) / 2) + other((ranks.size() - 1) / 2)) / 2);
    }
    return medians;
}

std::optional<Straggler> find_straggler(const Summary& summary) {
    std::map<std::string_view, double> rank_ns;
    for (const SummaryRow& row : summary.rows) {
        rank_ns[row.rank] += static_cast<double>(row.times().self_ns);
    }
    const std::vector<double> others = self_time_of_others(summary);
    std::optional<Straggler> found;
    double largest = 0;
    for (std::size_t index = 0; index < others.size(); ++index) {
        const SummaryRow& row = summary.rows[index];
        const double excess = static_cast<double>(row.times().self_ns) - others[index];
        if (excess > std::max({largest, others[index] / 5, rank_ns[row.rank] / 20})) {
            largest = excess;
            found = {row.rank, row.name, row.times().self_ns, others[index]};
        }
    }
    return found;
}

}  // namespace tare::detail
