#include "harness/system/descendants.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <set>
#include <vector>

#include "harness/system/interrupts.hpp"
#include "harness/system/scheduling.hpp"
#include "harness/system/stopwatch.hpp"

namespace tare::harness {
namespace {

sigset_t child_signal() noexcept {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    return signals;
}

/// Returns early if a child ends or a handler runs.
void pause_for_children(double seconds) noexcept {
    const sigset_t only_child = child_signal();
    const timespec length{0, static_cast<long>(1e9 * std::clamp(seconds, 0.0, 0.5))};
    sigtimedwait(&only_child, nullptr, &length);
}

std::vector<pid_t> own_children() {
    std::vector<pid_t> children;
    for (const auto& entry : std::filesystem::directory_iterator{"/proc"}) {
        const auto process =
            static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
        if (process > 0 && read_scheduling(process).parent == getpid()) {
            children.push_back(process);
        }
    }
    return children;
}

}  // namespace

void become_subreaper() noexcept {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
    const sigset_t only_child = child_signal();
    sigprocmask(SIG_BLOCK, &only_child, nullptr);
}

std::optional<ChildsEnd> reap_until_ended(pid_t child, double seconds) noexcept {
    for (const Stopwatch waiting; !DeferredInterrupts::is_noted();) {
        ChildsEnd end;
        const pid_t ended = wait4(-1, &end.status, WNOHANG, &end.usage);
        if (ended == child) {
            return end;
        }
        if (waiting.seconds() >= seconds) {
            break;
        }
        if (ended <= 0) {
            pause_for_children(seconds - waiting.seconds());
        }
    }
    return std::nullopt;
}

bool has_live_children() noexcept {
    pid_t ended = 1;
    while (ended > 0) {
        ended = waitpid(-1, nullptr, WNOHANG);
    }
    return ended == 0;
}

double children_cpu_ns() noexcept {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return 1e9 * static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e3 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

void end_descendants() {
    constexpr double grace_seconds = 1;
    // A process that has become another user's cannot be ended.
    constexpr double most_seconds = 10;
    std::set<pid_t> asked;
    for (const Stopwatch ending; has_live_children() && ending.seconds() < most_seconds;) {
        for (const pid_t child : own_children()) {
            if (ending.seconds() > grace_seconds) {
                kill(child, SIGKILL);
            } else if (asked.insert(child).second) {
                kill(child, SIGTERM);
            }
        }
        pause_for_children(0.02);
    }
}

}  // namespace tare::harness
