#include "harness/live/pair.hpp"

#include <algorithm>

#include "harness/live/machine_watch.hpp"

namespace tare::harness {

std::array<Half, 2> run_by_turns(Programs& programs, const std::array<Task, 2>& tasks,
                                 std::vector<std::size_t> sides, std::mt19937& random) {
    std::array<MachineWatch, 2> watches;
    const auto process_of = [&](std::size_t side) {
        Task watched = tasks.at(side);
        if (!programs.at(side).is_known_as_ours()) {
            watched.watch = [&, side](pid_t process, double seconds) {
                watches.at(side).look(process, seconds);
            };
        }
        return programs.at(side).process_for(watched);
    };
    std::array processes{process_of(0), process_of(1)};
    while (!std::ranges::all_of(sides, [&](auto side) { return processes.at(side).has_ended(); })) {
        std::ranges::shuffle(sides, random);
        std::ranges::for_each(sides, [&](std::size_t side) { processes.at(side).take_turn(); });
    }
    std::array<Half, 2> halves;
    for (const std::size_t side : sides) {
        const Process& process = processes.at(side);
        Half& half = halves.at(side);
        half = {programs.at(side).results_of(tasks.at(side), process), process.seconds(),
                process.was_late()};
        if (!is_ours(half.results)) {
            watches.at(side).add_surroundings(half.results);
        }
    }
    return halves;
}

std::array<Half, 2> run_undisturbed(Programs& programs, const Task& task,
                                    const std::vector<std::size_t>& sides, std::mt19937& random) {
    constexpr int most_tries = 3;
    const auto was_disturbed = [](const Half& half) {
        constexpr double most_lost_share = 0.1;
        return std::ranges::any_of(half.results.entries, [](const Entry& entry) {
            return entry.surroundings.lost_share > most_lost_share;
        });
    };
    const auto has_failed = [](const Half& half) {
        return std::ranges::any_of(half.results.entries,
                                   [](const Entry& entry) { return !entry.error.empty(); });
    };
    for (int tries = 1;; ++tries) {
        std::array<Half, 2> halves = run_by_turns(programs, {task, task}, sides, random);
        if (tries == most_tries || std::ranges::none_of(halves, was_disturbed) ||
            std::ranges::any_of(halves, has_failed)) {
            return halves;
        }
    }
}

}  // namespace tare::harness
