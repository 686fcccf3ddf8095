#include "harness/measure/cpu_usage.hpp"

#include <sys/resource.h>

#include <algorithm>

#include <tare/detail/posix_clock.hpp>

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

}  // namespace tare::harness
