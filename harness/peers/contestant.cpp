#include "harness/peers/contestant.hpp"

#include <fstream>
#include <iterator>
#include <sstream>

#include <fmt/format.h>

#include "harness/peers/job.hpp"
#include "harness/system/descendants.hpp"
#include "harness/system/process.hpp"
#include "harness/system/scratch_folder.hpp"

namespace tare::harness {
namespace {

std::vector<std::string> lines_of(const std::filesystem::path& path) {
    std::vector<std::string> lines;
    std::ifstream file{path};
    for (std::string line; std::getline(file, line);) {
        lines.push_back(line);
    }
    return lines;
}

/// A contestant's actions on one folder.
class Workplace {
public:
    explicit Workplace(const Contestant& contestant) : contestant_{contestant} {
        std::filesystem::create_directory(folder());
    }

    [[nodiscard]] std::filesystem::path folder() const { return scratch_ / "work"; }

    /// Returns the lines that it printed.
    [[nodiscard]] std::vector<std::string> act(const std::string& action,
                                               std::vector<std::string> variables = {}) const {
        constexpr double most_seconds = 600;
        const std::string failure =
            run_process({contestant_.script, contestant_.name, action, folder()},
                        {scratch_ / "out", scratch_ / "err", std::move(variables), most_seconds});
        if (!failure.empty()) {
            const std::vector<std::string> errors = lines_of(scratch_ / "err");
            throw std::runtime_error{errors.empty() ? fmt::format("{} {}", action, failure)
                                                    : errors.back()};
        }
        return lines_of(scratch_ / "out");
    }

    [[nodiscard]] double written_bytes() const {
        double bytes = 0;
        for (const auto& entry : std::filesystem::recursive_directory_iterator{folder()}) {
            if (entry.is_regular_file() && entry.path().filename() != figures_file) {
                bytes += static_cast<double>(entry.file_size());
            }
        }
        return bytes;
    }

private:
    const Contestant& contestant_;
    ScratchFolder scratch_;
};

/// A name of the workload that is scored, as a job writes it.
struct ScoredName {
    double self_ns = 0;
    std::string slot;
    std::string text;
};

/// Each line has a time, and then a name's slot or its text.
void add_self_times(std::vector<ScoredName>& names, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
        const std::string key = line.substr(line.find(' ') + 1);
        for (ScoredName& name : names) {
            name.self_ns += key == name.slot || key == name.text ? std::stod(line) : 0;
        }
    }
}

}  // namespace

std::string Contestant::describe() const { return Workplace{*this}.act("describe").at(0); }

std::vector<std::string> Contestant::more_passes() const {
    return Workplace{*this}.act("more_passes");
}

PassResult Contestant::run_pass(const std::string& pass, std::size_t ranges) const {
    const Workplace place{*this};
    const double cpu_before = children_cpu_ns();
    std::ignore = place.act("record", {fmt::format("{}={}", pass_variable, pass),
                                       fmt::format("{}={}", ranges_variable, ranges)});
    PassResult result{{{figure::all_cpu_ns, children_cpu_ns() - cpu_before},
                       {figure::written_bytes, place.written_bytes()}}};

    std::vector<ScoredName> names;
    std::vector<SelfTimes> true_rounds;
    for (const std::string& line : lines_of(place.folder() / figures_file)) {
        std::istringstream words{line};
        std::string key;
        words >> key;
        if (key == figure::true_round) {
            true_rounds.emplace_back(std::istream_iterator<double>{words},
                                     std::istream_iterator<double>{});
        } else if (key == figure::scored_name) {
            ScoredName& scored = names.emplace_back();
            std::getline(words >> scored.self_ns >> scored.slot >> std::ws, scored.text);
        } else {
            result.figures[key] += std::stod(line.substr(key.size()));
        }
    }
    if (!result.figures.contains(counter::ranges)) {
        throw std::runtime_error{"its program wrote no figures"};
    }
    const auto [key, action] = pass.starts_with("share") ? std::pair{figure::samples, "samples"}
                                                         : std::pair{figure::recorded, "count"};
    if (!result.figures.contains(key)) {
        for (const std::string& count : place.act(action)) {
            result.figures[key] = std::stod(count);
        }
    }
    if (!names.empty()) {
        add_self_times(names, place.act("self_times"));
    }
    SelfTimes profile(names.size());
    std::ranges::transform(names, profile.begin(), &ScoredName::self_ns);
    if (std::ranges::any_of(profile, [](double self_ns) { return self_ns > 0; })) {
        result.attribution = {std::move(true_rounds), {{std::move(profile), 0}}};
    }
    return result;
}

}  // namespace tare::harness
