#include <algorithm>
#include <utility>

#include <tare/trace.hpp>

#include "profiler/model/trace_source.hpp"

namespace tare {

Trace::Trace(std::shared_ptr<const detail::TraceSource> source) noexcept
    : source_{std::move(source)} {}

Trace detail::make_trace(std::shared_ptr<const TraceSource> source) noexcept {
    return Trace{std::move(source)};
}

const detail::TraceSource& detail::source_of(const Trace& trace) noexcept { return *trace.source_; }

void detail::put_in_order(std::vector<NameUse>& uses) {
    std::ranges::sort(uses);
    uses.erase(std::ranges::unique(uses).begin(), uses.end());
}

std::vector<detail::ThreadInfo> detail::TraceSource::threads() const {
    struct Lister final : TraceVisitor {
        std::vector<ThreadInfo> threads;

        [[nodiscard]] bool wants_inputs() const override { return false; }
        void thread(const ThreadInfo& thread) override { threads.push_back(thread); }
    };
    Lister lister;
    visit(lister);
    return std::move(lister.threads);
}

std::uint64_t Trace::dropped_ranges() const noexcept { return source_->facts().losses.ranges; }

}  // namespace tare
