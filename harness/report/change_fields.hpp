#pragma once

#include <optional>
#include <string>

#include <fmt/format.h>

#include "harness/report/fields.hpp"
#include "harness/stats/verdict.hpp"

/// The columns that a comparison and a ranking have in common. An item has an optional `change`,
/// which is what people see, and for an overhead also a `workload_change`.
namespace tare::harness {

inline std::string format_share(double share) { return format_change(share).substr(1); }

/// Change, interval, and the least change that would have been seen. For people only.
template <class Item>
void add_change_columns(Fields<Item>& fields) {
    const auto add = [&](const char* heading, std::string (*format)(const Change&)) {
        fields.push_back(
            {.value =
                 [format](const Item& item) { return item.change ? format(*item.change) : ""; },
             .column = {.heading = heading, .goes_right = true},
             .is_optional = true});
    };
    add("change", [](const Change& change) { return format_change(change.share.value); });
    add("interval", [](const Change& change) {
        return fmt::format("{} to {}", format_change(change.share.low),
                           format_change(change.share.high));
    });
    add("could see", [](const Change& change) {
        return change.verdict == Verdict::inconclusive ? format_share(change.detectable) : "";
    });
}

/// For programs only. `change` is always of a benchmark's own time or counter, so for an overhead
/// it is the workload's, and `overhead_change` is what people see.
template <class Item>
void add_change_keys(Fields<Item>& fields) {
    const auto add = [&](const std::string& key, bool is_of_overhead, auto part) {
        fields.push_back({key, [=](const Item& item) {
                              const std::optional<Change>& change =
                                  item.workload_change.has_value() == is_of_overhead
                                      ? item.change
                                      : item.workload_change;
                              return change ? Cell{part(*change)} : Cell{};
                          }});
    };
    for (const bool is_of_overhead : {false, true}) {
        const std::string prefix = is_of_overhead ? "overhead_" : "";
        add(prefix + "change", is_of_overhead, [](const Change& of) { return of.share.value; });
        add(prefix + "change_low", is_of_overhead, [](const Change& of) { return of.share.low; });
        add(prefix + "change_high", is_of_overhead, [](const Change& of) { return of.share.high; });
        add(prefix + "detectable", is_of_overhead, [](const Change& of) { return of.detectable; });
    }
}

inline std::string verdict_legend(double threshold) {
    return fmt::format(
        "slower, faster: the interval excludes zero and the change is over {0:g}%. same: all of it "
        "is within {0:g}%.",
        100 * threshold);
}

}  // namespace tare::harness
