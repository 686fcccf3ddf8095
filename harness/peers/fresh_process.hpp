#pragma once

#include <functional>
#include <map>
#include <string>

#include "harness/measure/sample.hpp"

namespace tare::harness {

/// Jobs that each run in a new process of this executable. A profiler that never frees its events
/// would otherwise meet other memory in each pass than one that does.
class FreshProcess {
public:
    using Job = std::function<Sample()>;

    /// Returns a job that runs `job` in a new process, and throws std::runtime_error if that fails.
    Job add(const std::string& name, Job job);

    /// Does not return if this process was started for one of the jobs.
    void serve() const;

private:
    std::map<std::string, Job> jobs_;
};

/// On a virtual machine, a page that the host has not backed costs several times one that it has.
/// Touching and freeing some first gives each profiler the same kind.
void back_free_memory(std::size_t bytes);

}  // namespace tare::harness
