#include <algorithm>
#include <utility>

#include <tare/strategies/clock/tsc.hpp>
#include <tare/trace.hpp>

#include "profiler/model/trace_source.hpp"

namespace tare {
namespace {

constexpr std::string_view before_cause_of_drops = "ranges were dropped because ";

}  // namespace

Trace::Trace(std::shared_ptr<const detail::TraceSource> source) noexcept
    : source_{std::move(source)} {}

Trace detail::make_trace(std::shared_ptr<const TraceSource> source) noexcept {
    return Trace{std::move(source)};
}

const detail::TraceSource& detail::source_of(const Trace& trace) noexcept { return *trace.source_; }

void detail::TraceFacts::add_calibration(const Calibration& more) {
    if (more.events > 0 || more.hooked_calls > 0) {
        Calibration& sum = calibration ? *calibration : calibration.emplace();
        sum += more;
        range_cost_ns = sum.range_ns();
    }
}

void detail::TraceFacts::add_cause_of_drops(std::string_view cause) {
    warnings.push_back(std::string{before_cause_of_drops}.append(cause) + '.');
}

bool detail::is_cause_of_drops(std::string_view warning) {
    return warning.find(before_cause_of_drops) != std::string_view::npos;
}

void detail::TraceFacts::inherit_warning(std::string_view warning) {
    constexpr std::string_view opening = "when this file was made: ";
    warnings.push_back(std::string{warning.starts_with(opening) ? "" : opening}.append(warning));
}

std::vector<std::string> detail::caveats_of(const TraceFacts& facts) {
    std::vector<std::string> caveats = facts.warnings;
    if (facts.clock == TscClock::name) {
        caveats.emplace_back(
            "the clock was tsc, which does not wait for earlier work, so short and memory-bound "
            "rows cannot be trusted. Record again with tsc_fenced, the default.");
    }
    return caveats;
}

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
