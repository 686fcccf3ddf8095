#include "profiler/analysis/meanwhile.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "profiler/model/demangle.hpp"
#include "profiler/model/summarize.hpp"

namespace tare::detail {
namespace {

class OtherThreadFinder final : public TraceVisitor {
public:
    OtherThreadFinder(std::span<SlowCall> calls, bool names_process)
        : names_process_{names_process} {
        for (SlowCall& call : calls) {
            windows_.push_back({&call, call.start_ns, call.start_ns + call.measured_ns});
        }
        std::ranges::sort(windows_, {}, &Window::start_ns);
    }

    [[nodiscard]] bool wants_inputs() const override { return false; }

    void thread(const ThreadInfo& thread) override {
        finish_thread();
        thread_ = thread;
    }

    void begin(const Span& range) override {
        pass_time_to(range.start_ns);
        open_.push_back(range.name);
    }

    void end(const Span& range) override {
        // A sampled span has no place in time.
        if (range.details == nullptr || !range.details->sampled) {
            pass_time_to(range.end_ns);
        }
        open_.pop_back();
    }

    /// Gives each call the present thread's longest range, if that is among the call's longest.
    void finish_thread() {
        for (Window& window : windows_) {
            const auto times = std::exchange(window.times, {});
            const auto longest = std::ranges::max_element(times, {}, &Times::value_type::second);
            SlowCall& call = *window.call;
            if (longest == times.end() || thread_.repeats_host ||
                (call.process == thread_.process && call.thread_number == thread_.number)) {
                continue;
            }
            const auto& [names, self_ns] = *longest;
            call.meanwhile.insert(std::ranges::upper_bound(call.meanwhile, self_ns, std::greater{},
                                                           &OtherThread::self_ns),
                                  {thread_title(thread_, names_process_), demangled(names.first),
                                   demangled(names.second), self_ns});
            call.meanwhile.resize(std::min(call.meanwhile.size(), SlowCall::most_other_threads));
        }
        first_window_ = 0;
        now_ns_ = 0;
    }

private:
    /// Self times, by the name of a range and that of its parent.
    using Times = std::map<std::pair<std::string_view, std::string_view>, std::int64_t>;

    struct Window {
        SlowCall* call;
        std::int64_t start_ns;
        std::int64_t end_ns;
        Times times{};  ///< Of the present thread.
    };

    /// The time since the event before is the innermost range's own.
    void pass_time_to(std::int64_t now_ns) {
        const std::int64_t since_ns = std::exchange(now_ns_, now_ns);
        while (first_window_ < windows_.size() && windows_[first_window_].end_ns <= since_ns) {
            ++first_window_;
        }
        for (std::size_t index = first_window_;
             !open_.empty() && index < windows_.size() && windows_[index].start_ns < now_ns;
             ++index) {
            Window& window = windows_[index];
            if (const std::int64_t shared_ns =
                    std::min(now_ns, window.end_ns) - std::max(since_ns, window.start_ns);
                shared_ns > 0) {
                window.times[{open_.back(), open_.size() > 1 ? open_.end()[-2] : ""}] += shared_ns;
            }
        }
    }

    bool names_process_;
    std::vector<Window> windows_;  ///< By start.
    // Of the present thread.
    ThreadInfo thread_;
    std::vector<std::string_view> open_;
    std::int64_t now_ns_ = 0;
    std::size_t first_window_ = 0;  ///< Those before it have ended.
};

}  // namespace

void add_other_threads(const TraceSource& trace, std::span<SlowCall> calls) {
    OtherThreadFinder finder{calls.first(std::min(calls.size(), most_calls_with_other_threads)),
                             trace.facts().has_several_processes};
    trace.visit(finder);
    finder.finish_thread();
}

}  // namespace tare::detail
