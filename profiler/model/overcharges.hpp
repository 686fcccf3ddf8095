#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "profiler/model/calibration.hpp"
#include "profiler/model/path_index.hpp"
#include "profiler/model/path_tree.hpp"

namespace tare::detail {

/// Overhead is an estimate, so a call path of very short ranges may be charged more than its self
/// time. That self time stops at zero. The totals around it must then get the excess back, or a
/// parent would come out shorter than another of its children. This class works out those refunds,
/// so that a corrected total is the sum of the corrected self times inside it.
class Overcharges {
public:
    /// Stands for the calls whose self times are corrected as one sum: usually a row's.
    using Group = std::uint64_t;
    using Path = std::uint32_t;
    static constexpr Path root = 0;

    struct Refund {
        std::int64_t total_ns = 0;
        /// For the sum of the calls' lengths, which counts a recursive call again.
        std::int64_t sum_ns = 0;
        /// The overhead in the group's total, by which its rows share the refund.
        std::int64_t overhead_ns = 0;
    };

    /// `is_recursive` if a call of the same group lies around this one. Once there are too many
    /// paths, a new one counts as part of its caller.
    Path path_for(Path caller, Group group, bool is_recursive) {
        if (const Path known = index_.find(keys_, caller, group); known != root) {
            return known;
        }
        return paths_.size() < most_paths ? add_path(caller, group, is_recursive) : caller;
    }

    void add_self(Path path, std::int64_t length_ns, std::int64_t overhead_ns) {
        add_to(paths_[path].self.length_ns, length_ns);
        add_to(paths_[path].self.overhead_ns, overhead_ns);
    }

    /// A refund is below zero where a path bears the excess of its group's other paths.
    [[nodiscard]] std::unordered_map<Group, Refund> refunds(const Calibration& calibration) const;

private:
    static constexpr std::size_t most_paths = std::size_t{1} << 16U;

    struct Key {
        Path parent = root;
        Group name = 0;
    };

    Path add_path(Path caller, Group group, bool is_recursive);

    // By path. A CallPath's name is the number of its group.
    std::vector<CallPath> paths_{1};
    std::vector<Key> keys_{1};
    std::vector<bool> is_recursive_{false};

    PathIndex index_;
    std::unordered_map<Group, NameId> group_numbers_;
};

}  // namespace tare::detail
