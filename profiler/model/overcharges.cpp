#include "profiler/model/overcharges.hpp"

#include <algorithm>

#include "profiler/model/path_times.hpp"

namespace tare::detail {

Overcharges::Path Overcharges::add_path(Path caller, Group group, bool is_recursive) {
    const auto path = static_cast<Path>(paths_.size());
    // A group takes the number of its first path.
    paths_.push_back({group_numbers_.try_emplace(group, path).first->second, caller});
    keys_.push_back({caller, group});
    is_recursive_.push_back(is_recursive);
    return index_.add_last(keys_);
}

std::unordered_map<Overcharges::Group, Overcharges::Refund> Overcharges::refunds(
    const Calibration& calibration) const {
    const auto inclusive = [&](std::int64_t Elapsed::* figure) {
        std::vector<std::int64_t> own(paths_.size());
        std::ranges::transform(paths_, own.begin(),
                               [&](const CallPath& path) { return path.self.*figure; });
        return with_descendants(paths_, std::move(own));
    };
    const auto lengths = inclusive(&Elapsed::length_ns);
    const auto overheads = inclusive(&Elapsed::overhead_ns);
    const auto corrected = with_descendants(paths_, self_times_as_by_name(paths_, calibration));

    // Summed before they are scaled, as a row's figures are, so that the two round alike.
    struct Sums {
        std::int64_t change_ns = 0;  ///< Corrected less measured.
        std::int64_t overhead_ns = 0;
    };
    std::vector<Sums> outermost(paths_.size());
    std::vector<Sums> all(paths_.size());
    for (std::size_t path = 1; path < paths_.size(); ++path) {
        const auto count_in = [&](std::vector<Sums>& by_group) {
            add_to(by_group[paths_[path].name].change_ns, corrected[path] - lengths[path]);
            add_to(by_group[paths_[path].name].overhead_ns, overheads[path]);
        };
        count_in(all);
        if (!is_recursive_[path]) {
            count_in(outermost);
        }
    }
    const auto refund_of = [&](Sums sums) {
        add_to(sums.change_ns, calibration.with_interruptions(sums.overhead_ns));
        return sums.change_ns;
    };
    std::unordered_map<Group, Refund> refunds;
    for (const auto& [group, number] : group_numbers_) {
        const Refund refund{refund_of(outermost[number]), refund_of(all[number]),
                            outermost[number].overhead_ns};
        if (refund.total_ns != 0 || refund.sum_ns != 0) {
            refunds[group] = refund;
        }
    }
    return refunds;
}

}  // namespace tare::detail
