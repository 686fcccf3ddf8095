#include "harness/measure/true_times.hpp"

#include <algorithm>
#include <stdexcept>

#include <tare/detail/time_stamp_counter.hpp>

#include "scenarios/probes.hpp"

namespace tare::harness {
namespace {

/// Notes each boundary: a name for a beginning, and null for an end.
struct OutlineProbe : scenarios::WithoutLinks {
    static inline std::vector<const Name*> boundaries;

    template <class Body>
    void range(const Name& name, Body body) {
        boundaries.push_back(&name);
        body();
        boundaries.push_back(nullptr);
    }
};

[[gnu::always_inline]] inline detail::Ticks read_behind_fence() {
    detail::fence_instructions();
    return detail::read_tsc();
}

struct CountdownProbe : scenarios::WithoutLinks {
    static inline std::size_t boundaries_left = 0;
    static inline detail::Ticks reached_at = 0;

    template <class Body>
    [[gnu::always_inline]] void range(const Name& /*name*/, Body body) {
        pass_boundary();
        body();
        pass_boundary();
    }

    [[gnu::always_inline]] static void pass_boundary() {
        if (boundaries_left-- == 0) [[unlikely]] {
            reached_at = read_behind_fence();
        }
    }
};

/// The mean ticks from the start of an iteration.
double time_until(std::size_t boundary, Workload& workload, std::size_t iterations) {
    // Some more come first, to teach the branch predictor where the countdown ends.
    const std::size_t untimed = 1 + iterations / 2;
    detail::Ticks total = 0;
    for (std::size_t done = 0; done < untimed + iterations; ++done) {
        CountdownProbe::boundaries_left = boundary;
        const detail::Ticks began = read_behind_fence();
        detail::fence_instructions();
        scenarios::iterate<CountdownProbe>(workload, 1);
        total += done >= untimed ? CountdownProbe::reached_at - began : 0;
    }
    return static_cast<double>(total) / static_cast<double>(iterations);
}

}  // namespace

TrueTimes::TrueTimes(Workload& workload) : workload_{workload} {
    OutlineProbe::boundaries.clear();
    scenarios::iterate<OutlineProbe>(workload, 1);
    if (OutlineProbe::boundaries.empty()) {
        throw std::runtime_error{"the workload has no range whose true time can be found"};
    }
    std::vector<std::size_t> open{no_range};
    for (const Name* name : OutlineProbe::boundaries) {
        if (name == nullptr) {
            open.pop_back();
        } else {
            open.push_back(static_cast<std::size_t>(
                std::ranges::find(names_, name->text(), &Name::text) - names_.begin()));
            if (open.back() == names_.size()) {
                names_.push_back(*name);
            }
        }
        owners_.push_back(open.back());
    }
    owners_.pop_back();
}

SelfTimes TrueTimes::take_round(std::size_t iterations) const {
    SelfTimes times(names_.size());
    double before = time_until(0, workload_, iterations);
    for (std::size_t stretch = 0; stretch < owners_.size(); ++stretch) {
        const double after = time_until(stretch + 1, workload_, iterations);
        if (owners_[stretch] != no_range) {
            times[owners_[stretch]] += after - before;
        }
        before = after;
    }
    return times;
}

}  // namespace tare::harness
