#pragma once

#include <optional>
#include <string>

#include <fmt/format.h>

#include "harness/stats/verdict.hpp"
#include "profiler/render/fields.hpp"

/// The columns that a comparison and a ranking have in common. An item has an optional `change`.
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

/// The same figures, for programs only.
template <class Item>
void add_change_keys(Fields<Item>& fields) {
    const auto add = [&](const char* key, double (*part)(const Change&)) {
        fields.push_back({key, [part](const Item& item) {
                              return item.change ? Cell{part(*item.change)} : Cell{};
                          }});
    };
    add("change", [](const Change& change) { return change.share.value; });
    add("change_low", [](const Change& change) { return change.share.low; });
    add("change_high", [](const Change& change) { return change.share.high; });
    add("detectable", [](const Change& change) { return change.detectable; });
}

inline std::string verdict_legend(double threshold) {
    return fmt::format(
        "slower, faster: the interval excludes zero and the change is over {0:g}%. same: all of it "
        "is within {0:g}%.",
        100 * threshold);
}

}  // namespace tare::harness
