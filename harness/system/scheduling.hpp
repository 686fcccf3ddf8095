#pragma once

#include <sys/types.h>

namespace tare::harness {

/// How the kernel has scheduled the main thread of another process so far.
struct Scheduling {
    pid_t parent = 0;
    /// Where it ran last; negative if /proc does not say.
    int cpu = -1;
    long threads = 1;
    /// It is on a CPU or is waiting for one.
    bool is_runnable = false;
    long times_blocked = 0;
    double ran_ns = 0;
    /// For how long it was runnable while something else had the CPU.
    double queued_ns = 0;
};

/// The process may have ended, if it has not been reaped.
Scheduling read_scheduling(pid_t process);

/// How much of `took_ns`, which passed between the two readings, the machine gave to other programs
/// or guests. A process that has threads may be in its own way, so none of its time counts.
double lost_to_machine_ns(double took_ns, const Scheduling& before, const Scheduling& after);

}  // namespace tare::harness
