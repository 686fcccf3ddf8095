#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "profiler/record/setup.hpp"
#include "scenarios/workload.hpp"

namespace tare::harness {

using detail::RefillObserver;
using scenarios::Workload;

/// One compiled copy of the scenarios' dispatch loops.
using Loop = void (*)(Workload& workload, std::size_t iterations);

/// What the measuring thread recorded.
struct Recorded {
    std::uint64_t ranges = 0;  ///< Complete ranges only.
    std::uint64_t dropped = 0;
    /// Of event storage, block headers and slack included, up to the last event.
    std::uint64_t bytes = 0;
    /// The share of its last block that the recording left empty.
    double unused_share = 0;

    /// Throws std::runtime_error unless exactly `expected` ranges were recorded, since the
    /// sample would have timed the path that drops events.
    void require(std::uint64_t expected) const;
};

/// What a row measures: a loop, and the profiler that it calls. This base has no profiler.
///
/// The subjects of a table all exist at once, and take turns. So only prepare() and the functions
/// after it may change state that they share. The harness calls those in order for each sample.
class Subject {
public:
    explicit Subject(Loop own_loop) : loop_{own_loop} {}
    Subject(const Subject&) = delete;
    Subject& operator=(const Subject&) = delete;
    virtual ~Subject() = default;

    [[nodiscard]] Loop loop() const { return loop_; }
    /// Whether inspect() must find every range.
    [[nodiscard]] virtual bool records() const { return false; }
    /// Whether a profiler is switched on. If so, the time to start and stop it is reported.
    [[nodiscard]] virtual bool is_profiler() const { return records(); }
    /// Whether it tells the observer each time that it takes more memory.
    [[nodiscard]] virtual bool grows_by_blocks() const { return records(); }
    /// Whether it may have a cost that only a long recording meets. tare's own recorders have none,
    /// since their refills are timed apart.
    [[nodiscard]] virtual bool needs_long_recording() const { return false; }
    /// False if its times are right only over a long run, as a sampler's are.
    [[nodiscard]] virtual bool times_every_range() const { return true; }
    /// How many bytes a sample must fill, if the cost of a range depends on that.
    [[nodiscard]] virtual std::size_t least_bytes() const { return 0; }
    /// It records a sample's first iteration, and from there one in this many.
    [[nodiscard]] virtual std::size_t period() const { return 1; }

    /// Told once, before any sample, how to make more copies of the row's workload.
    virtual void set_workload_factory(const std::function<Workload()>& /*make_workload*/) {}

    /// Puts the process into the state that the row stands for. Not timed.
    virtual void prepare() {}
    virtual void start(RefillObserver* /*observer, or null*/) {}
    virtual void stop() {}
    /// Not timed.
    [[nodiscard]] virtual Recorded inspect() const { return {}; }
    /// The self time that its profile gives each of `names`. Not timed.
    [[nodiscard]] virtual std::vector<double> self_times(const std::vector<Name>& names) const {
        return std::vector<double>(names.size());
    }
    virtual void release() {}

private:
    Loop loop_;
};

}  // namespace tare::harness
