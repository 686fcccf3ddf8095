#pragma once

#include <map>
#include <string>
#include <tuple>

#include "harness/history/date.hpp"

namespace tare::harness {

/// Orders runs so that a commit keeps the place of its first run, however late it is measured
/// again. `run` is a Record or a Night.
class CommitPlaces {
public:
    /// The date and the time of measuring of a commit's first run, and the commit.
    using Place = std::tuple<Date, Date, std::string>;

    void note(const auto& run) { keep_earlier({run.date, run.measured, run.commit}); }

    /// A run that names no commit has a place of its own. An earlier run that is noted later moves
    /// its commit's place.
    [[nodiscard]] Place place_of(const auto& run) const {
        const auto known = places_.find(spelling_of(run.commit));
        return known != places_.end() ? known->second : Place{run.date, run.measured, run.commit};
    }

    /// What orders runs: their commits' places, and then their own dates.
    [[nodiscard]] auto order_of(const auto& run) const {
        return std::tuple{place_of(run), run.date, run.measured};
    }

private:
    void keep_earlier(const Place& run);
    /// A hash may be abbreviated to any length. Returns it as it was first noted.
    [[nodiscard]] std::string spelling_of(const std::string& commit) const;

    std::map<std::string, Place> places_;
};

}  // namespace tare::harness
