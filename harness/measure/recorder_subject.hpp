#pragma once

#include <memory>

#include <tare/detail/pages.hpp>

#include "harness/measure/subject.hpp"
#include "profiler/record/session.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {

/// Any configuration of tare's own recorder.
class RecorderSubject : public Subject {
public:
    /// What makes a row's memory fresh. The time of `after_release` counts as part of stopping.
    struct Hooks {
        void (*prepare)() noexcept;
        void (*after_release)() noexcept;
    };

    RecorderSubject(Loop own_loop, detail::Channel& channel, const detail::Setup& setup,
                    Hooks hooks = {});
    ~RecorderSubject() override;

    [[nodiscard]] bool records() const override { return true; }
    [[nodiscard]] std::size_t least_bytes() const override;
    [[nodiscard]] bool times_every_range() const override;
    void prepare() override;
    void start(RefillObserver* observer) override;
    void stop() override;
    [[nodiscard]] Recorded inspect() const override;
    [[nodiscard]] std::vector<double> self_times(const std::vector<Name>& names) const override;
    void release() override;

    [[nodiscard]] const detail::Setup& setup() const { return setup_; }
    /// Between stop() and release().
    [[nodiscard]] const detail::RecordedBlocks& trace() const { return *trace_; }
    [[nodiscard]] Summary summary() const;

private:
    detail::Channel& channel_;
    detail::Setup setup_;
    Hooks hooks_;
    detail::Epoch epoch_ = detail::off;
    std::shared_ptr<const detail::RecordedBlocks> trace_;
};

/// What every thread recorded, and not the measuring one alone.
Recorded recorded_by_all(const detail::RecordedBlocks& trace);

/// Push and pop on `Recorder`, with blocks from `Source`.
template <class Recorder, class Source>
std::unique_ptr<RecorderSubject> strategy_subject() {
    return std::make_unique<RecorderSubject>(
        &scenarios::iterate<scenarios::RecorderProbe<Recorder>>, Recorder::State::channel(),
        detail::setup_for<Recorder>(detail::immortal<Source>()));
}

inline detail::Setup default_setup() {
    return detail::shipped_setup({}, detail::tsc_unavailable());
}

/// The public API, set up as a tare::Recording with these options would set it up.
std::unique_ptr<RecorderSubject> shipped_subject(Loop loop, const Options& options = {},
                                                 RecorderSubject::Hooks hooks = {});

template <class Probe>
std::unique_ptr<RecorderSubject> shipped_subject(const Options& options = {}) {
    return shipped_subject(&scenarios::iterate<Probe>, options);
}

/// The shipped push and pop, with blocks from `Source`.
template <class Source>
std::unique_ptr<RecorderSubject> source_subject(RecorderSubject::Hooks hooks = {}) {
    detail::Setup setup = default_setup();
    setup.source = &detail::immortal<Source>();
    return std::make_unique<RecorderSubject>(&scenarios::iterate<scenarios::PushPopProbe>,
                                             detail::shipped_channel, setup, hooks);
}

/// The shipped pool as a program's first recording finds it: empty. To drain the real one would
/// spoil the next sample of a row that recycles its blocks.
struct EmptyPool final : detail::MappedSource {
    detail::Memory acquire(std::size_t /*full_bytes*/) noexcept override {
        return detail::map_pages(detail::block_bytes);
    }
    [[nodiscard]] bool is_touched_by_steps() const noexcept override { return true; }
};

/// The shipped push and pop, growing into fresh pages in every sample.
inline std::unique_ptr<RecorderSubject> fresh_subject() { return source_subject<EmptyPool>(); }

}  // namespace tare::harness
