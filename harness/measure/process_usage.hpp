#pragma once

#include <cstddef>

/// The CPU time and the memory that this process uses.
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

/// How far the process's resident memory rises above where it stood at construction.
class PeakMemory {
public:
    PeakMemory();
    /// NaN if the kernel keeps no peak that can be reset.
    [[nodiscard]] double added_bytes() const;

private:
    double before_;
};

}  // namespace tare::harness
