#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profiler/analysis/overview/flame_graph.hpp"
#include "profiler/analysis/overview/overview.hpp"
#include "profiler/report/diff_report.hpp"

/// The page of `tare report`.
namespace tare::cli {

struct PageContents {
    /// As the user gave them.
    std::string title;
    /// The run that is shown in detail. With a difference, it is the last of those after.
    std::string path;
    const detail::Survey& run;
    const detail::Overview& overview;
    /// Those that made the run's summary.
    SummaryOptions options;
    /// Null for a single run.
    const DiffReport* difference;
    const detail::FlameGraph& flame;
    std::vector<detail::Frame> frames;
};

std::string report_page(const PageContents& page);

// Its parts.

/// Where the time went or what changed, and whether to believe that. It ends before the table.
std::string page_header(const PageContents& page, const Report& report);

/// The JSON that the page's scripts draw from. data.js describes it.
std::string page_data(const PageContents& page);

}  // namespace tare::cli
