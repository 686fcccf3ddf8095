#include "harness/measure/jitter.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace tare::harness {

Jitter measure_jitter(const Trial& trial, const Plan& plan) {
    constexpr double most_ns = 5e9;
    const double began = now_ns();
    std::vector<double> subject;
    std::vector<double> baseline;
    const auto time_each = [&](Loop loop, std::span<double> times) {
        std::ranges::generate(times, [&] { return trial.time(loop, 1); });
    };
    do {
        std::size_t done = subject.size();
        subject.resize(done + plan.iterations);
        baseline.resize(subject.size());
        trial.begin_recording();
        while (done < subject.size()) {
            const std::size_t slice = std::min(plan.slice, subject.size() - done);
            time_each(trial.subject.loop(), std::span{subject}.subspan(done, slice));
            time_each(trial.baseline, std::span{baseline}.subspan(done, slice));
            done += slice;
        }
        static_cast<void>(trial.end_recording(plan.iterations));
    } while (subject.size() < samples_needed(0.999) && now_ns() - began < most_ns);
    return {spread_of(subject), spread_of(baseline), subject.size()};
}

}  // namespace tare::harness
