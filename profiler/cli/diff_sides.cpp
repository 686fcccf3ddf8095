#include "profiler/cli/diff_sides.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/analysis.hpp>

#include "profiler/model/summary_warnings.hpp"

namespace tare::cli {
namespace {

std::vector<std::string> traces_in(const std::string& folder) {
    const std::set<std::string> extensions{".tare", ".json", ".gz", ".sqlite", ".nvvp"};
    std::set<std::string> traces;
    for (const std::filesystem::path& path : std::filesystem::directory_iterator{folder}) {
        std::string extension = path.extension();
        std::ranges::transform(extension, extension.begin(),
                               [](unsigned char letter) { return std::tolower(letter); });
        if (extensions.contains(extension) && path.stem().extension() != ".pb" &&
            !path.filename().string().starts_with('.')) {
            traces.insert(path);
        }
    }
    if (traces.empty()) {
        throw std::runtime_error{fmt::format(
            "{}: the folder holds no trace that ends in .tare, .json, .gz, .sqlite or .nvvp.",
            folder)};
    }
    return {traces.begin(), traces.end()};
}

}  // namespace

std::optional<Operands> sides_of(const DiffArguments& arguments) {
    const bool has_flags = !arguments.before.empty() && !arguments.after.empty();
    if (arguments.paths.size() != (has_flags ? 0 : 2)) {
        return std::nullopt;
    }
    return has_flags ? Operands{arguments.before, arguments.after}
                     : Operands{std::vector{arguments.paths[0]}, std::vector{arguments.paths[1]}};
}

std::vector<std::string> runs_among(const std::vector<std::string>& operands) {
    std::vector<std::string> runs;
    std::set<std::filesystem::path> seen;
    for (const std::string& operand : operands) {
        std::error_code unknown;
        for (const std::string& path : std::filesystem::is_directory(operand, unknown)
                                           ? traces_in(operand)
                                           : std::vector{operand}) {
            if (!seen.insert(std::filesystem::weakly_canonical(path, unknown)).second) {
                throw std::runtime_error{fmt::format("{} is given twice on one side.", path)};
            }
            runs.push_back(path);
        }
    }
    return runs;
}

DiffSide read_side(const std::vector<std::string>& paths, const SummaryArguments& arguments,
                   const std::function<Summary(const Trace&)>& summary_of) {
    std::vector<std::string> warnings;
    const auto read_run = [&](std::size_t run) {
        Summary summary = summary_of(part_of(load_trace(paths[run]), arguments.cut));
        if (arguments.sorts_by_quantile() && summary.keeps_only_slow_calls) {
            throw std::runtime_error{fmt::format(
                "{} has only its slow calls, and so no quantiles to sort by.", paths[run])};
        }
        for (const std::string& warning : detail::warnings_of(summary)) {
            if (std::ranges::none_of(warnings, [&](const std::string& earlier) {
                    return earlier.ends_with(warning);
                })) {
                warnings.push_back(paths.size() > 1 ? paths[run] + ": " + warning : warning);
            }
        }
        return summary;
    };
    detail::MeanSummary mean = detail::mean_summary(paths.size(), read_run, arguments.options);
    return {std::move(mean), std::move(warnings)};
}

}  // namespace tare::cli
