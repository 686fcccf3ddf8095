#include "harness/live/cost/variant_runner.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <stdexcept>

#include <tare/analysis.hpp>

#include "profiler/control/part_names.hpp"
#include "profiler/model/summarize.hpp"

namespace tare::harness {
namespace {

ShellLine line_for(const CostVariant& variant, const std::vector<std::string>& program,
                   const std::string& preparation, const ScratchFolder& traces) {
    ShellLine line{.text = (variant.prefix.empty() ? "exec" : variant.prefix) + " \"$@\"",
                   .preparation = preparation,
                   .arguments = program,
                   // An empty TARE_TRACE also keeps `python -m tare` from its default file.
                   .variables = {"TARE_TRACE=", "TARE_TRACE_OWNER", "TARE_MODE", "TARE_CLOCK",
                                 "TARE_WHEN_FULL", detail::parts_prefix_variable}};
    if (variant.is_recorded()) {
        // In the line and not among its variables, so that the preparation is not recorded.
        line.arguments.insert(line.arguments.begin(), traces / "%p.tare");
        line.text = "trace=$1; shift; TARE_TRACE=$trace " + variant.setting + ' ' + line.text;
    }
    return line;
}

/// The file of a process that did not exit normally is sparse.
double bytes_in(const std::filesystem::path& path) {
    constexpr off_t block_bytes = 512;
    struct stat status{};
    stat(path.c_str(), &status);
    return static_cast<double>(std::min(status.st_size, block_bytes * status.st_blocks));
}

void add_own_warnings(const std::string& errors_path, std::set<std::string>& warnings) {
    constexpr std::string_view mark = "tare: ";
    constexpr std::size_t most_warnings = 5;
    std::ifstream errors{errors_path};
    for (std::string line; warnings.size() < most_warnings && std::getline(errors, line);) {
        if (line.starts_with(mark)) {
            warnings.insert(line.substr(mark.size()));
        }
    }
}

}  // namespace

VariantRunner::VariantRunner(const CostVariant& variant, const std::vector<std::string>& program,
                             const std::string& preparation)
    : runs{variant}, command_{line_for(variant, program, preparation, traces_)} {}

void VariantRunner::run(std::size_t round, double most_seconds, std::set<std::string>& warnings) {
    const CommandRun ended = command_.run(most_seconds);
    if (!ended.failure.empty()) {
        runs.failure = ended.failure;
        return;
    }
    if (ended.left_processes) {
        warnings.insert(warning_of_leftovers(runs.variant.prefix.empty()
                                                 ? "the program"
                                                 : "the program under " + runs.variant.name));
    }
    add_own_warnings(command_.errors_path(), warnings);
    try {
        read_traces(runs.samples.emplace_back(CostSample{round, ended.usage}));
    } catch (const std::runtime_error& error) {
        runs.failure = std::string{"left a trace that cannot be read: "} + error.what();
    }
}

void VariantRunner::read_traces(CostSample& sample) {
    SelfTimesByName self_times;
    double trace_bytes = 0;
    for (const std::filesystem::path& path : std::filesystem::directory_iterator{traces_ / ""}) {
        const Summary summary =
            detail::summarize_source(detail::source_of(load_trace(path)), {}, false);
        for (const SummaryRow& row : summary.rows) {
            self_times[row.name] += static_cast<double>(row.times().self_ns);
        }
        sample.ranges += static_cast<double>(summary.total.calls + summary.dropped_ranges);
        sample.dropped_ranges += static_cast<double>(summary.dropped_ranges);
        trace_bytes += bytes_in(path);
        remove(path);
    }
    runs.shares.add_run(self_times);
    // tare writes through a mapping too, which the kernel's count leaves out.
    sample.usage.written_bytes =
        runs.variant.is_recorded() ? trace_bytes : sample.usage.written_bytes;
}

}  // namespace tare::harness
