#include "harness/runs/results.hpp"

#include <algorithm>
#include <stdexcept>

#include "harness/runs/benchmark_formats.hpp"
#include "harness/runs/platform.hpp"
#include "harness/runs/text_file.hpp"

namespace tare::harness {
Results parse_results(std::string_view text) {
    if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
        throw std::runtime_error{
            "the file is empty. Google Benchmark writes nothing when --benchmark_filter matches no "
            "benchmark"};
    }
    if (text.starts_with("\177ELF")) {
        throw std::runtime_error{
            "this is a program, and not its results. tare compare --run takes programs"};
    }
    const std::size_t json = find_benchmark_json(text);
    const std::size_t csv = find_benchmark_csv(text.substr(0, json));
    if (json == std::string_view::npos && csv == std::string_view::npos) {
        throw std::runtime_error{
            "this is not Google Benchmark's JSON or CSV. Save a run with "
            "--benchmark_out=FILE.json"};
    }
    Results results =
        csv < json ? parse_benchmark_csv(text, csv) : parse_benchmark_json(text, json);
    migrate(results);
    if (results.entries.empty()) {
        throw std::runtime_error{"the run holds no benchmark"};
    }
    return results;
}

Results read_results(const std::filesystem::path& path) {
    Results results = at_place(path, [&] { return parse_results(read_text_file(path)); });
    for (std::string& warning : results.warnings) {
        warning.insert(0, path.string() + ": ");
    }
    return results;
}

std::vector<Results> read_processes(const std::filesystem::path& path) {
    if (std::error_code unknown; !is_directory(path, unknown)) {
        return {read_results(path)};
    }
    std::vector<std::filesystem::path> files;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator{path}) {
        if ((file.extension() == ".json" || file.extension() == ".csv") &&
            !file.filename().string().starts_with('.')) {
            files.push_back(file);
        }
    }
    if (files.empty()) {
        throw std::runtime_error{path.string() + ": the folder holds no .json or .csv file"};
    }
    std::ranges::sort(files);
    std::vector<Results> processes(files.size());
    std::ranges::transform(files, processes.begin(), read_results);
    return processes;
}

void require_one_machine(const std::vector<Results>& processes) {
    for (const Results& process : processes) {
        if (machines_differ(processes.front().context, process.context)) {
            throw std::runtime_error{
                "its files come from different CPUs, and so are not one run. Give them one by one"};
        }
    }
}

void require_one_commit(const std::vector<Results>& processes) {
    for (const Results& process : processes) {
        if (fact_in(process.context, context_key::commit, "unknown") !=
            fact_in(processes.front().context, context_key::commit, "unknown")) {
            throw std::runtime_error{
                "its files come from different commits, and so are not one run. Give them one by "
                "one"};
        }
    }
}

}  // namespace tare::harness
