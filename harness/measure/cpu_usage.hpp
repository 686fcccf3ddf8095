#pragma once

#include <cstddef>

namespace tare::harness {

/// What the kernel has counted for the calling thread and its process so far.
struct CpuUsage {
    double thread_cpu_ns = 0;
    double process_cpu_ns = 0;
    /// How often the thread has given up the CPU to wait for something.
    long times_blocked = 0;
    std::size_t peak_resident_bytes = 0;
};

CpuUsage read_cpu_usage() noexcept;

/// How much of `took_ns`, which passed between the two readings, the machine gave to other
/// programs or guests. Time in which the thread waited, or another of its process ran, is the
/// program's own.
double lost_to_machine_ns(double took_ns, const CpuUsage& before, const CpuUsage& after);

}  // namespace tare::harness
