#include "profiler/model/summary_warnings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

std::vector<std::string> warnings_of(const Summary& summary) {
    std::vector<std::string> warnings = summary.warnings;
    for (
        const auto& [number, what] :
        {std::pair{
             summary.dropped_ranges,
             std::ranges::any_of(warnings, is_cause_of_drops)
                 ? "ranges dropped, whose time is missing"
                 : "ranges dropped at the memory limit (TARE_MEMORY_LIMIT), whose time is missing"},
         {summary.dropped_marks, "marks and counter values dropped for lack of space"},
         {summary.dropped_inputs, "ranges whose inputs were dropped for lack of space"},
         {summary.unfinished_ranges,
          "ranges with no end, which are counted up to their latest possible end"},
         {summary.unmatched_ends,
          "ends with no range open, from a surplus pop or a range that began before the recording"},
         {summary.ends_out_of_order,
          "ranges that ended out of order, whose times may be under the wrong names (use "
          "TARE_ASYNC_RANGE across co_await, and tare_unwind after a longjmp)"},
         {summary.overlapping_ranges,
          "ranges that overlap another in part, and so are given no self time"},
         {summary.unresolved_device_ranges,
          "ranges whose device time could not be read, and is left out"},
         {summary.captured_device_ranges,
          "ranges on a stream that was being captured, which have no device time"},
         {summary.skipped_events,
          "events skipped, being malformed or of kinds that tare does not read"}}) {
        if (number > 0) {
            warnings.push_back(fmt::format("{}: {}.", what, number));
        }
    }
    return warnings;
}

}  // namespace tare::detail
