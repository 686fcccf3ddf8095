#pragma once

#include "harness/measure/subject.hpp"
#include "scenarios/probes.hpp"

/// The one way in which a profiler other than tare's recorder is measured: by tare::Bench, as a
/// peer, or as a baseline. `Profiler` is a type with static functions. It has either of these:
///
///     void begin(const char* name);  void end();
///     template <class Body> void range(const Name& name, Body body);  // For a scoped API.
///
/// and any of these:
///
///     void learn_names(Workload& workload);  // Once, before any sample.
///     void start();  void stop();            // Around each sample.
///     std::size_t recorded();                // Ranges since the start, to check the sample by.
///     std::size_t recorded_bytes();          // Of its events, where malloc does not see them.
///     double self_ns(const char* name);      // Since the start, to score its accuracy by.
///     void free_recording();                 // After it has been checked.
namespace tare::harness {

template <class Profiler>
struct ProfilerProbe : scenarios::WithoutLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
        if constexpr (requires { Profiler::end(); }) {
            Profiler::begin(detail::label_of(name).data);
            body();
            Profiler::end();
        } else {
            Profiler::range(name, body);
        }
    }
};

template <class Profiler>
concept HasProfile = requires(const char* name) { Profiler::self_ns(name); };

template <class Profiler>
class ProfilerSubject final : public Subject {
public:
    ProfilerSubject() : Subject{&scenarios::iterate<ProfilerProbe<Profiler>>} {}

    [[nodiscard]] bool records() const override {
        return requires { Profiler::recorded(); };
    }
    [[nodiscard]] bool is_profiler() const override { return true; }
    [[nodiscard]] bool grows_by_blocks() const override { return false; }
    [[nodiscard]] bool needs_long_recording() const override { return true; }

    void set_workload_factory(const std::function<Workload()>& make_workload) override {
        if constexpr (requires(Workload workload) { Profiler::learn_names(workload); }) {
            Workload workload = make_workload();
            Profiler::learn_names(workload);
        }
    }
    void start(RefillObserver* /*observer*/) override {
        if constexpr (requires { Profiler::start(); }) {
            Profiler::start();
        }
    }
    void stop() override {
        if constexpr (requires { Profiler::stop(); }) {
            Profiler::stop();
        }
    }
    [[nodiscard]] Recorded inspect() const override {
        Recorded recorded;
        if constexpr (requires { Profiler::recorded(); }) {
            recorded.ranges = static_cast<std::uint64_t>(Profiler::recorded());
        }
        if constexpr (requires { Profiler::recorded_bytes(); }) {
            recorded.bytes = static_cast<std::uint64_t>(Profiler::recorded_bytes());
        }
        return recorded;
    }
    [[nodiscard]] std::vector<double> self_times(const std::vector<Name>& names) const override {
        std::vector<double> times(names.size());
        if constexpr (HasProfile<Profiler>) {
            for (std::size_t index = 0; index < names.size(); ++index) {
                times[index] =
                    static_cast<double>(Profiler::self_ns(detail::label_of(names[index]).data));
            }
        }
        return times;
    }
    void release() override {
        if constexpr (requires { Profiler::free_recording(); }) {
            Profiler::free_recording();
        }
    }
};

template <class Profiler>
std::unique_ptr<Subject> profiler_subject() {
    return std::make_unique<ProfilerSubject<Profiler>>();
}

}  // namespace tare::harness
