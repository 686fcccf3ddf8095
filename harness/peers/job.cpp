#include "harness/peers/job.hpp"

#include <sys/resource.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/measure/floor.hpp"
#include "harness/measure/machine.hpp"
#include "harness/measure/process_usage.hpp"
#include "harness/measure/true_times.hpp"
#include "harness/system/files.hpp"
#include "scenarios/models/known_mixes.hpp"
#include "scenarios/models/models.hpp"

namespace tare::harness {
namespace {

class JobPass {
public:
    JobPass(const Job& job, Workload (*make)(), std::size_t least_ranges)
        : job_{job},
          workload_{make()},
          trial_{job.subject, job.baseline, workload_,
                 static_cast<double>(scenarios::count_ranges(workload_))},
          iterations_{static_cast<std::size_t>(
              std::ceil(static_cast<double>(least_ranges) / trial_.units))} {
        job.subject.set_workload_factory(make);
    }

    /// One recording, in turns with its baseline and the floor.
    void time_recording(Loop loop) {
        job_.subject.start(nullptr);
        time_in_turns(loop);
        stop();
    }

    void time_switched_off() {
        time_in_turns(job_.off);
        add(counter::ranges, ranges());
        add(figure::recorded, 0);
    }

    void time_saving() {
        job_.subject.start(nullptr);
        job_.subject.loop()(workload_, iterations_);
        const PeakMemory peak;
        const double began_ns = now_ns();
        job_.stop_and_save("trace.json");
        add(figure::save_ns, now_ns() - began_ns);
        add(figure::save_bytes, peak.added_bytes());
        add(counter::ranges, ranges());
        std::size_t in_file = 0;
        std::ifstream file{"trace.json"};
        for (std::string line; std::getline(file, line);) {
            in_file += line.find(workload_.bare_name.text()) != std::string::npos ? 1U : 0U;
        }
        add(figure::recorded, in_file);
    }

    void time_tails() {
        for (const auto& [name, value] : time_each_range(job_.subject, job_.single, workload_,
                                                         static_cast<std::size_t>(ranges()))) {
            add(name, value);
        }
        stop();
    }

    /// One recording, in turns with rounds of the true times.
    void take_profile() {
        constexpr std::size_t turns = 50;
        constexpr std::size_t rounds_in_a_turn = 8;
        const std::size_t each = iterations_in_each_of(turns);
        const TrueTimes truth{workload_};
        job_.subject.start(nullptr);
        for (std::size_t turn = 0; turn < turns; ++turn) {
            for (std::size_t round = 0; round < rounds_in_a_turn; ++round) {
                add(figure::true_round, fmt::format("{}", fmt::join(truth.take_round(8), " ")));
            }
            job_.subject.loop()(workload_, each);
        }
        stop();
        const std::vector<double> self_times = job_.subject.self_times(truth.names());
        for (std::size_t index = 0; index < self_times.size(); ++index) {
            const Name& name = truth.names()[index];
            add(figure::scored_name,
                fmt::format("{} {} {}", self_times[index], slot_of(name), name.text()));
        }
    }

    [[nodiscard]] const std::string& figures() const { return figures_; }

private:
    void time_in_turns(Loop loop) {
        constexpr std::size_t turns = 100;
        constexpr std::size_t pairs = 5 * floor_pairs;
        const std::size_t each = iterations_in_each_of(turns);
        job_.baseline(workload_, 1);
        double added_ns = 0;
        double baseline_ns = 0;
        double floor_ns = 0;
        const double cpu_before = thread_cpu_ns();
        for (std::size_t turn = 0; turn < turns; ++turn) {
            job_.switch_sampling(false);
            floor_ns += trial_.time(floor_loop(), pairs);
            job_.switch_sampling(false);  // Again, so that both sides begin just after a switch.
            const double bare_ns = trial_.time(job_.baseline, each);
            job_.switch_sampling(true);
            added_ns += trial_.time(loop, each) - bare_ns;
            baseline_ns += bare_ns;
        }
        job_.switch_sampling(false);
        add(figure::timed_cpu_ns, thread_cpu_ns() - cpu_before);
        add(counter::overhead_ns, added_ns / ranges());
        add(counter::baseline_ns, baseline_ns);
        add(counter::floor_ns, floor_ns / (turns * pairs));
    }

    [[nodiscard]] double ranges() const { return static_cast<double>(iterations_) * trial_.units; }

    /// Rounds the iterations up to a multiple of `turns`.
    std::size_t iterations_in_each_of(std::size_t turns) {
        const std::size_t each = (iterations_ + turns - 1) / turns;
        iterations_ = each * turns;
        return each;
    }

    void add(const std::string& key, const auto& value) {
        figures_ += fmt::format("{} {}\n", key, value);
    }

    void stop() {
        job_.subject.stop();
        add(counter::ranges, ranges());
        // The whole process's, since some profilers take their buffers before main().
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        add(counter::peak_bytes, 1024 * usage.ru_maxrss);
        if (job_.subject.records()) {
            add(figure::recorded, job_.subject.inspect().ranges);
        }
        if (job_.sent_bytes != nullptr) {
            add(figure::written_bytes, job_.sent_bytes());
        }
    }

    const Job& job_;
    Workload workload_;
    Trial trial_;
    std::size_t iterations_;
    std::string figures_;
};

std::string figures_of(const Job& job, const std::string& kind, std::size_t ranges) {
    if (kind == "deep_wide") {
        JobPass pass{job, [] { return scenarios::make_deep_wide(1); }, ranges};
        pass.time_recording(job.subject.loop());
        return pass.figures();
    }
    if (kind == "share") {
        // Two compiled copies of a loop can differ by as much as a sampler costs.
        Job switched = job;
        switched.baseline = job.subject.loop();
        JobPass pass{switched, scenarios::make_long_mix, ranges};
        pass.time_recording(job.subject.loop());
        return pass.figures();
    }
    if (kind == "accuracy" || kind == "memory") {
        JobPass pass{job, kind == "memory" ? scenarios::make_memory_mix : scenarios::make_short_mix,
                     ranges};
        pass.take_profile();
        return pass.figures();
    }
    JobPass pass{job, scenarios::make_empty, ranges};
    if (kind == "empty") {
        pass.time_recording(job.subject.loop());
    } else if (kind == "tails") {
        pass.time_tails();
    } else if (kind == "off" && job.off != nullptr) {
        pass.time_switched_off();
    } else if (kind == "shapes" && job.with_shapes != nullptr) {
        pass.time_recording(job.with_shapes);
    } else if (kind == "save" && job.stop_and_save != nullptr) {
        pass.time_saving();
    } else {
        throw std::runtime_error{"this profiler has no pass called " + kind};
    }
    return pass.figures();
}

}  // namespace

bool is_pass(std::string_view kind) {
    const char* const present = std::getenv(pass_variable);
    return present != nullptr && present == kind;
}

int run_job(const Job& job) {
    const char* const kind = std::getenv(pass_variable);
    const char* const ranges = std::getenv(ranges_variable);
    try {
        if (kind == nullptr || ranges == nullptr) {
            throw std::runtime_error{
                "this program is one pass of the leaderboard. Run ci/peers.sh."};
        }
        prepare_machine();
        write_file(figures_file, figures_of(job, kind, std::stoul(ranges)));
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return EXIT_FAILURE;
    }
}

}  // namespace tare::harness
