// Usage: known_command HUNDREDS
// A program with no harness. It runs a model that many hundred times, and `extra_percent` more.

#include <cstdlib>

#include "scenarios/models/models.hpp"
#include "scenarios/probes.hpp"

extern const int extra_percent;

int main(int argc, char** argv) {
    using namespace tare::scenarios;
    if (argc != 2) {
        return EXIT_FAILURE;
    }
    Workload workload = make_deep_wide(1);
    iterate<NoProbe<>>(workload, std::strtoul(argv[1], nullptr, 10) *
                                     (100 + static_cast<std::size_t>(extra_percent)));
}
