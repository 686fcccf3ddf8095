#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <optional>

/// Waiting for child processes, and ending them.
namespace tare::harness {

struct ChildsEnd {
    int status = 0;
    /// Of the child, and of the descendants that it waited for.
    rusage usage{};
};

/// This process inherits its descendants' orphans from now on, and has SIGCHLD blocked. The
/// functions below that wait need that.
void become_subreaper() noexcept;

/// Reaps `child`, and any other child that ends meanwhile. Absent if `seconds` pass first, or if a
/// DeferredInterrupts has noted a signal.
std::optional<ChildsEnd> reap_until_ended(pid_t child, double seconds) noexcept;

/// Reaps the children that have ended, and returns whether any is left.
bool has_live_children() noexcept;

/// Of every child that has been reaped, with all that those reaped.
double children_cpu_ns() noexcept;

/// Ends and reaps every child. A subreaper inherits their children, and so ends all descendants.
/// Each gets SIGTERM first, and SIGKILL once a second has passed.
void end_descendants();

}  // namespace tare::harness
