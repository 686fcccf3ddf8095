#include "harness/benchmarks/linkage_library.hpp"

#include "scenarios/probes.hpp"

namespace tare::harness {
namespace {

/// A type of its own, or the executable's copy of the loop would be linked in its place.
struct LibraryProbe : scenarios::PushPopProbe {};

}  // namespace

void bare_ranges_in_library(Workload& workload, std::size_t iterations) {
    scenarios::bare_ranges<LibraryProbe>(workload, iterations);
}

}  // namespace tare::harness
