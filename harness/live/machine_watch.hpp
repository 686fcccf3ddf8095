#pragma once

#include <sys/types.h>

#include <vector>

#include "harness/runs/run.hpp"
#include "harness/system/scheduling.hpp"

namespace tare::harness {

/// Watches the machine beside one process of a program that times no floor of its own.
class MachineWatch {
public:
    /// Reads how the process has been scheduled in the `seconds` that it has had so far, and times
    /// a short probe of fixed work on its CPU.
    void look(pid_t process, double seconds);

    /// Once the process has ended: gives each of its entries what was seen while that was timed.
    void add_surroundings(Results& results) const;

private:
    /// What was seen between the last look and this one.
    struct Look {
        double began_ns;
        double ended_ns;
        double lost_ns;
        double probe_ns;
    };

    Scheduling last_;
    std::vector<Look> looks_;
};

}  // namespace tare::harness
