#include "harness/measure/peak_memory.hpp"

#include <fstream>
#include <limits>
#include <string>
#include <string_view>

#include "harness/measure/heap.hpp"

namespace tare::harness {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

double peak_bytes() {
    std::ifstream file{"/proc/self/status"};
    for (std::string line; std::getline(file, line);) {
        if (const std::string_view key = "VmHWM:"; line.starts_with(key)) {
            return 1024 * std::stod(line.substr(key.size()));
        }
    }
    return unknown;
}

double reset_peak() {
    forget_heap_pages();  // Or memory that was freed earlier would be used again unseen.
    std::ofstream file{"/proc/self/clear_refs"};
    return (file << '5').flush() ? peak_bytes() : unknown;
}

}  // namespace

PeakMemory::PeakMemory() : before_{reset_peak()} {}

double PeakMemory::added_bytes() const {
    const double added = peak_bytes() - before_;
    return added < 0 ? 0 : added;
}

}  // namespace tare::harness
