#include "harness/report/run_records.hpp"

#include <array>
#include <set>

#include "harness/judge/ties.hpp"
#include "harness/report/fields.hpp"

namespace tare::harness {
namespace {

struct RowOfRun {
    const std::string* run;
    const MarkedRow* marked;
    const Row* row;
};

Estimate floor_ratio_of(const Row& row) {
    return floor_ratio_interval(row.overhead, row.counters, row[counter::floor_ns]);
}

Fields<RowOfRun> fields_for(const std::set<std::string>& counters) {
    using Item = const RowOfRun&;
    Fields<RowOfRun> fields{
        {"run", [](Item item) { return *item.run; }},
        {"name", [](Item item) { return short_name(item.row->name); }},
        {"family", [](Item item) { return item.row->family; }},
        {"variant", [](Item item) { return item.row->variant; }},
        {"scenario", [](Item item) { return item.row->scenario; }},
        {"status",
         [](Item item) {
             constexpr std::array statuses{"measured", "failed", "unavailable"};
             return std::string{statuses.at(static_cast<std::size_t>(item.row->status))};
         }},
        {"reason", [](Item item) { return item.row->reason; }},
        {"within_noise",
         [](Item item) {
             return item.row->is_measured() ? Cell{item.marked->ties_with_baseline()} : Cell{};
         }},
        {"real_time_ns", [](Item item) { return item.row->real_time_ns; }}};
    for (const std::string& name : counters) {
        fields.push_back({name, [&name](Item item) { return (*item.row)[Counter{name.c_str()}]; }});
    }
    fields.push_back({"ties", [](Item item) { return item.marked->ties; }});
    fields.push_back({"floor_ratio_lo", [](Item item) { return floor_ratio_of(*item.row).low; }});
    fields.push_back({"floor_ratio_hi", [](Item item) { return floor_ratio_of(*item.row).high; }});
    return fields;
}

}  // namespace

Table make_records(const std::vector<std::pair<std::string, Judgement>>& runs) {
    std::vector<RowOfRun> items;
    for (const auto& [source, judgement] : runs) {
        for (const FamilyTables& family : judgement.families) {
            for (const Group& group : family.groups) {
                for (const MarkedRow& marked : group.rows) {
                    items.push_back({&source, &marked, marked.row});
                }
            }
        }
    }
    std::set<std::string> counters;
    for (const RowOfRun& item : items) {
        for (const auto& [name, value] : item.row->counters) {
            counters.insert(name);
        }
    }
    return table_for_programs(fields_for(counters), pointers_to(items));
}

}  // namespace tare::harness
