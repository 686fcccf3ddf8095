#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "harness/history/commit_places.hpp"
#include "harness/history/history.hpp"

namespace tare::harness {

/// Keeps, of the records that it is offered, only those that are the newest of some family on their
/// machine. A run of an old commit is not new, however late it was made.
class NewestRuns {
public:
    /// `commits` must have noted each record before it is offered.
    explicit NewestRuns(const CommitPlaces& commits) : commits_{commits} {}

    void offer(Record record, std::size_t machine);

    /// Sets the history's `tables`, `newest` and `newest_machine`. A record that cannot be shown as
    /// tables adds to its warnings.
    void finish(const std::set<std::string>& retired_benchmarks,
                std::span<const std::size_t> place_of_machine, History& history) &&;

private:
    struct Offered {
        Record record;
        std::size_t machine;
    };
    using Shared = std::shared_ptr<const Offered>;
    /// By machine and family. With no family, the machine's newest record of any kind.
    using Newest = std::map<std::pair<std::size_t, std::optional<std::string>>, Shared>;

    [[nodiscard]] bool is_newer(const Shared& a, const Shared& b) const;
    void keep_newer(Shared& kept, const Shared& offered) const;
    void close_commit();
    /// Newest first.
    [[nodiscard]] std::vector<Shared> kept(bool with_tables) const;
    [[nodiscard]] Results tables_of(const Shared& offered, bool is_machines_newest,
                                    const std::set<std::string>& retired_benchmarks) const;

    const CommitPlaces& commits_;
    Newest newest_;
    /// The records of the commit that is being offered wait here, because the next may show that
    /// the commit is older than it seemed.
    Newest of_last_commit_;
};

}  // namespace tare::harness
