#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/stats/estimate.hpp"

namespace tare::harness {

using SelfTimesByName = std::map<std::string, double>;

/// Each name's share of the self time, over several runs of one program.
class ProfileShares {
public:
    /// A run with no self time at all is passed over.
    void add_run(const SelfTimesByName& self_times);

    [[nodiscard]] std::size_t runs() const { return runs_; }
    [[nodiscard]] std::vector<std::string> names() const;
    /// The mean share in percent, with the error that the runs' spread shows. It needs two runs.
    [[nodiscard]] Uncertain percent_of(const std::string& name) const;

private:
    struct Sums {
        double shares = 0;
        double squares = 0;
    };

    std::map<std::string, Sums> sums_;
    std::size_t runs_ = 0;
};

/// A name to which a traced profile gives another share than the sampled one does.
struct BentRow {
    std::string name;
    double sampled_pct;
    double traced_pct;
};

struct ProfileScore {
    /// The part of the self time that is in other rows than where sampling finds it.
    double misattributed_pct;
    /// How much of that the differences between runs could explain.
    double error_pct;
    /// The few that differ most, among those that differ by a point and beyond chance.
    std::vector<BentRow> bent;
    /// With only one, no time can be in the wrong row, so the score shows nothing.
    std::size_t names;
};

/// Absent unless both have two runs.
std::optional<ProfileScore> score_profile(const ProfileShares& traced,
                                          const ProfileShares& sampled);

}  // namespace tare::harness
