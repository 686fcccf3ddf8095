#include "harness/live/placement.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "harness/system/page_cache.hpp"
#include "harness/system/process.hpp"
#include "harness/system/scratch_folder.hpp"

namespace tare::harness {
namespace {

std::set<std::string> with_libraries(const std::vector<std::string>& executables) {
    constexpr double most_seconds = 30;
    std::set<std::string> files{executables.begin(), executables.end()};
    const ScratchFolder folder;
    for (const std::string& executable : executables) {
        // Through the shell, so that a system with no ldd only lists nothing.
        run_process({"/bin/sh", "-c", "ldd -- \"$0\"", executable},
                    {folder / "out", "/dev/null", {}, most_seconds});
        std::ifstream out{folder / "out"};
        for (std::string line; std::getline(out, line);) {
            if (const std::size_t arrow = line.find(" => "); arrow != std::string::npos) {
                files.insert(line.substr(arrow + 4, line.rfind(" (") - arrow - 4));
            }
        }
    }
    return files;
}

}  // namespace

std::string padding_variable(std::mt19937& random) {
    return "TARE_PADDING=" + std::string(random() % 4096, 'x');
}

OwnFiles::OwnFiles(const std::array<std::vector<std::string>, 2>& executables) {
    std::ranges::set_symmetric_difference(
        with_libraries(executables[0]), with_libraries(executables[1]), std::back_inserter(paths_));
}

void OwnFiles::move(std::mt19937& random) {
    std::ranges::shuffle(paths_, random);
    move_in_memory(paths_, random);
}

}  // namespace tare::harness
