#include "harness/measure/machine.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <future>
#include <thread>

#include <fmt/format.h>

#include "build_facts.hpp"
#include "harness/measure/heap.hpp"
#include "harness/system/cpu_model.hpp"
#include "harness/system/turns.hpp"
#include "profiler/record/tsc_trust.hpp"

namespace tare::harness {
namespace {

/// The one that the other side of a comparison has, if there is one and this process may use it.
int cpu_to_measure_on() {
    const std::optional<TurnTerms>& terms = turn_terms();
    return terms && std::ranges::count(usable_cpus(), terms->cpu) > 0 ? terms->cpu : sched_getcpu();
}

std::string kernel() {
    utsname name{};
    return uname(&name) == 0 ? fmt::format("{} {}", &name.sysname[0], &name.release[0]) : "unknown";
}

std::string_view caveat(bool pinned) {
#if !defined(__OPTIMIZE__) || defined(TARE_SANITIZED)
    constexpr bool is_real_build = false;
#else
    constexpr bool is_real_build = true;
#endif
    if (!is_real_build) {
        return "this build is unoptimised or sanitized, so its figures mean nothing.";
    }
    return pinned ? "" : "the thread could not be pinned, so it may have moved between CPUs.";
}

}  // namespace

const std::vector<int>& usable_cpus() {
    static const std::vector<int> cpus = [] {
        std::vector<int> allowed;
        cpu_set_t set;
        CPU_ZERO(&set);
        sched_getaffinity(0, sizeof(set), &set);
        for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
            if (CPU_ISSET(static_cast<std::size_t>(cpu), &set) != 0) {
                allowed.push_back(cpu);
            }
        }
        return allowed;
    }();
    return cpus;
}

bool pin_thread(int cpu) {
    usable_cpus();  // Once a thread is pinned, it cannot find them.
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(static_cast<std::size_t>(cpu), &only);
    return sched_setaffinity(0, sizeof(only), &only) == 0;
}

void start_programs(const std::function<void()>& start) {
    cpu_set_t all{};
    for (const int cpu : usable_cpus()) {
        CPU_SET(static_cast<std::size_t>(cpu), &all);
    }
    // On a thread of its own, so that the measuring thread need not leave its CPU.
    std::async(std::launch::async, [&] {
        sched_setaffinity(0, sizeof(all), &all);
        start();
    }).get();
}

void start_threads(bool share_this_cpu, const std::function<void()>& start) {
    // Through the default attributes, so that the measuring thread need not leave its CPU.
    struct DefaultCpus {
        explicit DefaultCpus(const cpu_set_t& cpus) { set(cpus); }
        DefaultCpus(const DefaultCpus&) = delete;
        DefaultCpus& operator=(const DefaultCpus&) = delete;
        ~DefaultCpus() { set({}); }

        static void set(const cpu_set_t& cpus) {
            pthread_attr_t attributes;
            pthread_attr_init(&attributes);
            if (CPU_COUNT(&cpus) > 0) {
                pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
            }
            pthread_setattr_default_np(&attributes);
            pthread_attr_destroy(&attributes);
        }
    };
    cpu_set_t others{};
    for (const int cpu : usable_cpus()) {
        if (!share_this_cpu && cpu != sched_getcpu()) {
            CPU_SET(static_cast<std::size_t>(cpu), &others);
        }
    }
    const DefaultCpus while_starting{others};
    start();
}

Context prepare_machine() {
    // Until a process has had a second thread, glibc and libstdc++ skip their atomic operations.
    // No real runtime is in that state.
    std::thread{[] {}}.join();
    steady_heap();
    const int cpu = cpu_to_measure_on();
    const bool pinned = pin_thread(cpu);
    const std::string clock_source = detail::gather_tsc_evidence().current_clock_source;
    Context context{{context_key::format, std::to_string(run_format_version)},
                    {context_key::commit, build_facts::commit},
                    {context_key::compiler, build_facts::compiler},
                    {context_key::compiler_flags, build_facts::compiler_flags},
                    {context_key::benchmark_version, build_facts::benchmark_version},
                    {context_key::cpu_model, this_cpu_model()},
                    {context_key::kernel, kernel()},
                    {context_key::clock_source, clock_source.empty() ? "unknown" : clock_source},
                    {context_key::pinned_cpu, pinned ? std::to_string(cpu) : "none"}};
    if (const std::string_view problem = caveat(pinned); !problem.empty()) {
        context[context_key::caveat] = problem;
    }
    return context;
}

}  // namespace tare::harness
