#include "harness/live/machine_watch.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <ranges>

#include <tare/detail/posix_clock.hpp>

namespace tare::harness {
namespace {

/// Independent additions, which a second guest or thread on the core slows as much as any code.
[[gnu::noinline]] void add_up(std::uint64_t rounds) {
    std::uint64_t first = 0;
    std::uint64_t second = 0;
    std::uint64_t third = 0;
    for (std::uint64_t round = 0; round < rounds; ++round) {
        first += round;
        second += 3;
        third += 5;
        __asm__ volatile("" : "+r"(first), "+r"(second), "+r"(third));
    }
}

/// About 100 µs. It goes by CPU time, since the watched process may take the CPU back meanwhile.
double time_probe() {
    constexpr std::uint64_t rounds = 200'000;
    add_up(rounds / 10);
    const detail::Ticks began_ns = detail::read_posix_clock(CLOCK_THREAD_CPUTIME_ID);
    add_up(rounds);
    return static_cast<double>(detail::read_posix_clock(CLOCK_THREAD_CPUTIME_ID) - began_ns);
}

void move_to(int cpu) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(static_cast<std::size_t>(cpu), &only);
    sched_setaffinity(0, sizeof only, &only);
}

/// Each CPU has neighbours of its own. This thread then goes back to where it was, or the two
/// processes of a pair would be started on different CPUs.
double time_probe_on(int cpu) {
    const int home = sched_getcpu();
    cpu_set_t allowed;
    if (cpu < 0 || home < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return time_probe();
    }
    move_to(cpu);
    const double probe_ns = time_probe();
    move_to(home);
    sched_setaffinity(0, sizeof allowed, &allowed);
    return probe_ns;
}

}  // namespace

void MachineWatch::look(pid_t process, double seconds) {
    const double began_ns = looks_.empty() ? 0 : looks_.back().ended_ns;
    const double ended_ns = 1e9 * seconds;
    const Scheduling now = read_scheduling(process);
    looks_.push_back({began_ns, ended_ns, lost_to_machine_ns(ended_ns - began_ns, last_, now),
                      time_probe_on(now.cpu)});
    last_ = now;
}

void MachineWatch::add_surroundings(Results& results) const {
    // Google Benchmark does not say when it timed a benchmark. The last was timed just before the
    // end, and each spent about half as long again on finding its number of iterations.
    constexpr double with_search = 1.5;
    double until_ns = looks_.empty() ? 0 : looks_.back().ended_ns;
    for (Entry& entry : results.entries | std::views::reverse) {
        const double from_ns = until_ns - entry.timed_ns();
        // A manual time that is longer than its process took owes nothing to this machine.
        if (!entry.is_timed() || looks_.empty() || entry.timed_ns() > looks_.back().ended_ns) {
            continue;
        }
        double took_ns = 0;
        double lost_ns = 0;
        for (const Look& look : looks_) {
            if (look.ended_ns > from_ns && look.began_ns < until_ns) {
                entry.surroundings.probes_ns.push_back(look.probe_ns);
                took_ns += look.ended_ns - look.began_ns;
                lost_ns += look.lost_ns;
            }
        }
        const double off_cpu = 1 - entry.cpu_time_ns / entry.real_time_ns;
        entry.surroundings.lost_share =
            took_ns > 0 ? std::max(0.0, std::min(lost_ns / took_ns, off_cpu)) : 0;
        until_ns -= with_search * entry.timed_ns();
    }
}

}  // namespace tare::harness
