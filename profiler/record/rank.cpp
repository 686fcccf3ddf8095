#include "profiler/record/rank.hpp"

#include <atomic>
#include <charconv>
#include <cstdlib>
#include <string_view>

namespace tare {
namespace {

constinit std::atomic<int> given_rank{-1};

std::optional<int> launcher_rank() noexcept {
    // The innermost launcher first: torchrun may itself run under Slurm or MPI.
    for (const char* name :
         {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
        const char* const found = secure_getenv(name);
        const std::string_view text = found != nullptr ? found : "";
        int number = -1;
        if (std::from_chars(text.begin(), text.end(), number).ptr == text.end() && number >= 0) {
            return number;
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<int> detail::known_rank() noexcept {
    static const std::optional<int> launched = launcher_rank();
    const int given = given_rank;
    return given >= 0 ? given : launched;
}

void set_rank(int rank) noexcept { given_rank = rank; }

int rank() noexcept { return detail::known_rank().value_or(0); }

}  // namespace tare
