#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "harness/report/family_tables.hpp"
#include "profiler/render/fields.hpp"

namespace tare::harness {
namespace {

constexpr double ns_per_us = 1e3;
constexpr double ns_per_ms = 1e6;

using RowFields = Fields<MarkedRow>;
using GetCell = Field<MarkedRow>::Get;

struct JitterColumn {
    const char* heading;
    Counter own;
    Counter of_baseline;
};

constexpr std::array<JitterColumn, 5> jitter_list{
    {{"p50", counter::p50_ns, counter::baseline_p50_ns},
     {"p99", counter::p99_ns, counter::baseline_p99_ns},
     {"p99.9", counter::p999_ns, counter::baseline_p999_ns},
     {"max", counter::max_ns, counter::baseline_max_ns},
     {"sd", counter::stddev_ns, counter::baseline_stddev_ns}}};

GetCell figure(const Counter& wanted, double divisor = 1) {
    return [=](const MarkedRow& marked) { return (*marked.row)[wanted] / divisor; };
}

/// Blank where it does not apply.
GetCell figure_if_any(const Counter& wanted, double divisor = 1) {
    return [=](const MarkedRow& marked) {
        const double value = (*marked.row)[wanted];
        return value != 0 && std::isfinite(value) ? Cell{value / divisor} : Cell{};
    };
}

/// A few allocations must not round to none.
Cell allocations(const MarkedRow& marked) {
    const double count = (*marked.row)[counter::allocs_per_range];
    return count > 0 && count < 0.005 ? Cell{Below{0.01}} : Cell{count};
}

class ScenarioColumns {
public:
    ScenarioColumns(const FamilyTables& family, const Group& group, ColumnSet columns)
        : family_{family}, group_{group} {
        add({"variant"}, [](const MarkedRow& marked) { return marked.row->variant; });
        if ((columns & cost_columns) != 0) {
            add_cost();
        }
        if ((columns & own_columns) != 0) {
            add_shares();
        }
        if ((columns & jitter_columns) != 0 && !is_timed_whole(family)) {
            for (const JitterColumn& column : jitter_list) {
                add({column.heading, columns == jitter_columns ? "" : "one iteration, µs"},
                    figure(column.own, ns_per_us));
            }
        }
        if ((columns & own_columns) != 0) {
            add_own();
        }
    }

    [[nodiscard]] const RowFields& fields() const { return fields_; }

private:
    void add(Column column, GetCell get, bool is_optional = false) {
        fields_.push_back({"", std::move(get), std::move(column), {}, is_optional});
    }

    [[nodiscard]] std::string added() const { return "added per " + family_.unit; }

    void add_cost() {
        add({"tie"}, [](const MarkedRow& marked) { return marked.ties; });
        add({"ns", added()}, [](const MarkedRow& marked) { return marked.row->overhead.value; });
        add({"±", added()},
            [](const MarkedRow& marked) { return marked.row->overhead.half_width(); });
    }

    void add_shares() {
        if (family_.unit == units::exported_range || family_.unit == units::child) {
            return;
        }
        // Over the table's floor and baseline, so that these columns agree with ns on the order.
        add({"×floor", added()}, [floor_ns = group_.floor_ns](const MarkedRow& marked) {
            return marked.row->overhead.value / floor_ns;
        });
        // Beside ranges around nothing, it would be a share of next to nothing.
        if (group_.scenario != "empty" && !is_timed_whole(family_)) {
            add({"%", added(), 1}, [baseline_ns = group_.baseline_ns](const MarkedRow& marked) {
                return 100 * marked.row->overhead.value * (*marked.row)[counter::ranges] /
                       baseline_ns;
            });
        }
        add({"known ns", added()}, figure_if_any(counter::known_ns), true);
    }

    void add_own() {
        if (family_.unit == units::fresh_range) {
            add_growth();
        } else if (family_.unit == units::profiled_range) {
            add({"other threads", added()}, figure(counter::background_ns));
            add({"%", "misattributed", 1}, figure(counter::misattributed_pct));
            add({"truth's ±", "misattributed", 1}, figure(counter::truth_error_pct));
        } else if (family_.unit == units::child) {
            add_correction();
        } else if (family_.unit == units::exported_range) {
            add_export();
        } else if (family_.unit != units::observed_range) {
            add_counts();
        }
    }

    void add_counts() {
        const std::string each = "per " + family_.unit;
        add({"bytes", each, 1}, figure(counter::bytes_per_range));
        add({"allocs", each}, allocations);
        add({"instr", each, 0}, figure_if_any(counter::instructions_per_range), true);
        if (family_.unit == units::range) {
            add({"stop", each, 1}, figure(counter::stop_ns));
            add({"faults", "", 1}, figure(counter::page_faults));
        }
    }

    void add_export() {
        add({"bytes held", "", 1}, figure_if_any(counter::bytes_per_range));
        add({"p50", "whole, ms"}, figure_if_any(counter::p50_ns, ns_per_ms));
        add({"max", "whole, ms"}, figure(counter::max_ns, ns_per_ms));
        add({"peak MiB added", "", 1}, figure(counter::peak_bytes, 1 << 20));
    }

    void add_growth() {
        const std::string one = "one range, µs";
        add({"other threads", added()}, figure(counter::background_ns));
        add({"bytes", added(), 1}, figure(counter::bytes_per_range));
        add({"first", one}, figure(counter::first_range_ns, ns_per_us));
        add({"p99.9", one}, figure(counter::range_p999_ns, ns_per_us));
        add({"p99.999", one}, figure(counter::range_p99999_ns, ns_per_us));
        add({"max", one}, figure(counter::range_max_ns, ns_per_us));
        add({"refill", one}, figure_if_any(counter::refill_max_ns, ns_per_us));
    }

    void add_correction() {
        const std::string parent = "the parent, ms";
        const auto parent_ms = [](double bounds) {
            return [=](const MarkedRow& marked) {
                const Row& row = *marked.row;
                return (row.real_time_ns - bounds * row[counter::bound_ns] * row[counter::ranges]) /
                       ns_per_ms;
            };
        };
        add({"taken off", added()}, figure(counter::bound_ns));
        add({"corrected", parent}, parent_ms(1));
        add({"no profiler", parent}, figure(counter::baseline_ns, ns_per_ms));
        add({"uncorrected", parent}, parent_ms(0));
        add({"total", "% off", 1}, figure(counter::total_error_pct));
        add({"p50", "% off", 1}, figure(counter::p50_error_pct));
    }

    const FamilyTables& family_;
    const Group& group_;
    RowFields fields_;
};

std::string title_of(const FamilyTables& family, const Group& group, const Row* measured) {
    std::string title = group.family + " on " + group.scenario;
    if (measured == nullptr) {
        return title;
    }
    const double count = (*measured)[counter::ranges];
    const std::string iteration = fmt::format("{}: an iteration is {:.0f} {}{}", title, count,
                                              family.unit, count == 1 ? "" : "s");
    return is_timed_whole(family)
               ? fmt::format("{}, and the baseline is {}", iteration, family.baseline)
               : fmt::format("{} and takes {} µs with {}", iteration,
                             format_figure(group.baseline_ns / ns_per_us, 3), family.baseline);
}

/// For a table whose filter left the baseline's own row out. Its iterations were timed all the
/// same.
TableRow baseline_line(const FamilyTables& family, const Table& table, const Row& measured) {
    TableRow line{.cells = {family.baseline}, .dim = true};
    line.cells.resize(table.columns.size());
    for (const JitterColumn& column : jitter_list) {
        const auto place = std::ranges::find(table.columns, column.heading, &Column::heading);
        line.cells.at(static_cast<std::size_t>(place - table.columns.begin())) =
            measured[column.of_baseline] / ns_per_us;
    }
    return line;
}

}  // namespace

bool is_timed_whole(const FamilyTables& family) {
    return family.unit == units::exported_range || family.unit == units::child ||
           family.unit == units::fresh_range || family.unit == units::profiled_range ||
           family.unit == units::observed_range;
}

std::string remark_on(const Row& row) {
    return (row.status == Status::failed ? "FAILED: " : "cannot run here: ") + row.reason;
}

Table scenario_table(const FamilyTables& family, const Group& group, ColumnSet columns) {
    const auto first = std::ranges::find_if(
        group.rows, [](const MarkedRow& marked) { return marked.row->is_measured(); });
    const Row* const measured = first != group.rows.end() ? first->row : nullptr;
    Table table =
        table_for_people(title_of(family, group, measured),
                         ScenarioColumns{family, group, columns}.fields(), pointers_to(group.rows));
    for (std::size_t index = 0; index < group.rows.size(); ++index) {
        const Row& row = *group.rows[index].row;
        table.rows[index].dim = group.rows[index].ties_with_baseline();
        if (!row.is_measured()) {
            table.rows[index] = {{row.variant}, remark_on(row)};
        }
    }
    if ((columns & jitter_columns) != 0 && !is_timed_whole(family) && measured != nullptr &&
        group.find(family.baseline) == nullptr) {
        table.rows.insert(table.rows.begin(), baseline_line(family, table, *measured));
    }
    return table;
}

}  // namespace tare::harness
