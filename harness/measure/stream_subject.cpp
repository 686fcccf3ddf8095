#include "harness/measure/stream_subject.hpp"

#include "harness/measure/machine.hpp"
#include "profiler/control/settings.hpp"

namespace tare::harness {

void StreamSubject::start(RefillObserver* observer) {
    detail::Setup setup =
        detail::stream_setup({.thread_usage = detail::with_environment({}).thread_usage});
    setup.observer = observer;
    const std::filesystem::path path = folder_ / "run.tare";
    start_threads(shares_the_core_, [&] {
        stream_ = &detail::TraceStream::start(detail::shipped_channel,
                                              &detail::Shipped::State::cursor, setup,
                                              {.name = [path] { return detail::NameRequest{path}; },
                                               .readiness = detail::Readiness::file_and_threads,
                                               .keeps_empty_file = true,
                                               .starts_paused = starts_paused,
                                               .keep_slow = keep_slow});
    });
}

void StreamSubject::stop() {
    const detail::StreamOutcome outcome = stream_->finish();
    recorded_ = {outcome.ranges, outcome.dropped_ranges, file_size(outcome.path)};
    remove(outcome.path);
}

}  // namespace tare::harness
