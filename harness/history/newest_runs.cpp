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

void NewestRuns::offer(Record record) {
    const Shared offered = std::make_shared<const Record>(std::move(record));
    const auto keep_newer = [&](Shared& kept) {
        if (kept != offered && (!kept || order_of(*kept) < order_of(*offered))) {
            kept = offered;
        }
    };
    keep_newer(newest_);
    for (const RecordRow& row : offered->rows) {
        if (!row.counters.empty() && offered->context.contains(context_key::format)) {
            keep_newer(by_family_[family_of(row)]);
        }
    }
}

std::vector<NewestRuns::Shared> NewestRuns::with_tables() const {
    std::vector<Shared> records;
    for (const auto& [family, record] : by_family_) {
        if (std::ranges::count(records, record) == 0) {
            records.push_back(record);
        }
    }
    std::ranges::sort(records, std::greater{},
                      [](const Shared& record) { return order_of(*record); });
    return records;
}

std::vector<Run> NewestRuns::tables(const std::set<std::string>& retired_benchmarks,
                                    std::vector<std::string>& warnings) const {
    std::vector<Run> runs;
    for (const Shared& record : with_tables()) {
        Results results = results_like(*record);
        for (const RecordRow& row : record->rows) {
            const auto newest = by_family_.find(family_of(row));
            const bool is_newest =
                newest == by_family_.end() ? runs.empty() : newest->second == record;
            if (is_newest && !retired_benchmarks.contains(row.entry.name) &&
                (!row.counters.empty() || !row.entry.error.empty())) {
                results.entries.push_back(record->entry_of(row));
            }
        }
        if (!runs.empty()) {
            std::erase_if(results.context, [](const auto& fact) {
                return fact.first.starts_with(context_key::unavailable);
            });
        }
        try {
            runs.push_back(pool_run({results}));
        } catch (const std::runtime_error& error) {
            warnings.push_back(fmt::format("the run of {} cannot be shown as tables: {}",
                                           format_day(record->date), error.what()));
        }
    }
    std::erase_if(runs, [](const Run& run) { return run.rows.empty(); });
    return runs;
}

Results NewestRuns::newest() const {
    const std::vector<Shared> ours = with_tables();
    const Record& record = *(ours.empty() ? newest_ : ours.front());
    Results results = results_like(record);
    for (const RecordRow& row : record.rows) {
        results.entries.push_back(record.entry_of(row));
    }
    return results;
}

}  // namespace tare::harness
