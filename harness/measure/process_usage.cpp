#include "harness/measure/process_usage.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>
#include <string_view>

#include <tare/detail/posix_clock.hpp>

#include "harness/measure/heap.hpp"

namespace tare::harness {

CpuUsage read_cpu_usage() noexcept {
    rusage counts{};
    getrusage(RUSAGE_THREAD, &counts);
    return {static_cast<double>(detail::read_posix_clock(CLOCK_THREAD_CPUTIME_ID)),
            static_cast<double>(detail::read_posix_clock(CLOCK_PROCESS_CPUTIME_ID)),
            counts.ru_nvcsw, static_cast<std::size_t>(counts.ru_maxrss) * 1024};
}

double lost_to_machine_ns(double took_ns, const CpuUsage& before, const CpuUsage& after) {
    return after.times_blocked != before.times_blocked
               ? 0
               : std::max(0.0, took_ns - (after.process_cpu_ns - before.process_cpu_ns));
}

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
