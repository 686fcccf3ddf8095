#include "harness/history/newest_runs.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/judge/pooling.hpp"

namespace tare::harness {
namespace {

std::string family_of(const RecordRow& row) {
    return row.entry.name.substr(0, row.entry.name.find('/'));
}

/// With no rows yet.
Results results_like(const Record& record) {
    Results results{record.context, {}, {}};
    results.context[context_key::commit] = record.commit;
    results.context[context_key::date] = format_date(record.date);
    return results;
}

}  // namespace

void NewestRuns::offer(Record record, std::size_t machine) {
    if (!of_last_commit_.empty() &&
        commits_.place_of(of_last_commit_.begin()->second->record) != commits_.place_of(record)) {
        close_commit();
    }
    const Shared offered = std::make_shared<const Offered>(Offered{std::move(record), machine});
    keep_newer(of_last_commit_[{machine, std::nullopt}], offered);
    for (const RecordRow& row : offered->record.rows) {
        if (!row.counters.empty() && offered->record.context.contains(context_key::format)) {
            keep_newer(of_last_commit_[{machine, family_of(row)}], offered);
        }
    }
}

bool NewestRuns::is_newer(const Shared& a, const Shared& b) const {
    return commits_.order_of(a->record) > commits_.order_of(b->record);
}

void NewestRuns::keep_newer(Shared& kept, const Shared& offered) const {
    if (kept != offered && (!kept || is_newer(offered, kept))) {
        kept = offered;
    }
}

void NewestRuns::close_commit() {
    for (const auto& [key, offered] : std::exchange(of_last_commit_, {})) {
        keep_newer(newest_[key], offered);
    }
}

std::vector<NewestRuns::Shared> NewestRuns::kept(bool with_tables) const {
    std::vector<Shared> records;
    for (const auto& [key, offered] : newest_) {
        if (key.second.has_value() == with_tables && std::ranges::count(records, offered) == 0) {
            records.push_back(offered);
        }
    }
    std::ranges::stable_sort(records,
                             [&](const Shared& a, const Shared& b) { return is_newer(a, b); });
    return records;
}

Results NewestRuns::tables_of(const Shared& offered, bool is_machines_newest,
                              const std::set<std::string>& retired_benchmarks) const {
    const auto& [record, machine] = *offered;
    Results results = results_like(record);
    for (const RecordRow& row : record.rows) {
        const auto newest = newest_.find({machine, family_of(row)});
        const bool is_newest =
            newest == newest_.end() ? is_machines_newest : newest->second == offered;
        if (is_newest && !retired_benchmarks.contains(row.entry.name) &&
            (!row.counters.empty() || !row.entry.error.empty())) {
            results.entries.push_back(record.entry_of(row));
        }
    }
    if (!is_machines_newest) {
        std::erase_if(results.context, [](const auto& fact) {
            return fact.first.starts_with(context_key::unavailable);
        });
    }
    return results;
}

void NewestRuns::finish(const std::set<std::string>& retired_benchmarks,
                        std::span<const std::size_t> place_of_machine, History& history) && {
    close_commit();
    const std::vector<Shared> ours = kept(true);
    std::set<std::size_t> machines;
    for (const Shared& offered : ours) {
        const bool is_machines_newest = machines.insert(offered->machine).second;
        try {
            history.tables.push_back(
                {place_of_machine[offered->machine],
                 pool_run({tables_of(offered, is_machines_newest, retired_benchmarks)})});
        } catch (const std::runtime_error& error) {
            history.warnings.push_back(fmt::format("the run of {} cannot be shown as tables: {}",
                                                   format_day(offered->record.date), error.what()));
        }
    }
    std::erase_if(history.tables, [](const RunTables& each) { return each.run.rows.empty(); });

    const Shared newest = ours.empty() ? kept(false).front() : ours.front();
    history.newest_machine = place_of_machine[newest->machine];
    history.newest = results_like(newest->record);
    for (const RecordRow& row : newest->record.rows) {
        history.newest.entries.push_back(newest->record.entry_of(row));
    }
}

}  // namespace tare::harness
