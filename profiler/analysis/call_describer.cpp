#include "profiler/analysis/call_describer.hpp"

#include <algorithm>
#include <span>

#include "profiler/model/summarize.hpp"

namespace tare::detail {

void CallDescriber::stop_watching() {
    children_.forget_from(watched_.back().first_child);
    if (watched_.size() > 1) {
        watched_.end()[-2].functions.add(std::move(watched_.back().functions));
    }
    watched_.pop_back();
}

void CallDescriber::set_times(SlowCall& call, const Span& span, bool is_innermost) const {
    const auto not_below_zero = [](std::int64_t time_ns) {
        return std::max<std::int64_t>(0, time_ns);
    };
    const Details* const details = span.details.get();
    call.start_ns = span.start_ns;
    call.duration_ns = not_below_zero(length_of(span, raw_));
    call.measured_ns = span.end_ns - span.start_ns;
    std::int64_t outside_children_ns = 0;
    if (is_innermost) {
        const std::int64_t in_children_ns = open_.back().in_children_ns;
        outside_children_ns = length_of(span, raw_);
        take_from(outside_children_ns, in_children_ns);
        outside_children_ns = not_below_zero(outside_children_ns);
        // No part is shown as below zero, and the call is no shorter than its parts.
        std::int64_t in_parts_ns = outside_children_ns;
        add_to(in_parts_ns, in_children_ns);
        add_to(in_parts_ns, children_.excess_ns(watched_.back().first_child));
        call.duration_ns = std::max(call.duration_ns, std::min(in_parts_ns, call.measured_ns));
    }
    call.self_ns =
        not_below_zero(outside_children_ns - (details != nullptr ? details->unrecorded_ns : 0));
    call.device_ns.reset();
    if (details != nullptr && details->device &&
        details->device->state == DeviceTime::State::timed) {
        call.device_ns = details->device->length_ns;
    }
}

void CallDescriber::describe(SlowCall& call, const Span& span, bool is_innermost,
                             const ThreadInfo& thread) const {
    call.unfinished = span.unfinished;
    call.thread = thread_title(thread, names_process_);
    call.rank = rank_of(thread, names_process_);
    call.id = span.details != nullptr ? span.details->id : "";
    call.process = thread.process;
    call.thread_number = thread.number;
    if (!is_innermost) {
        return;
    }
    // No reading covers the time since an unfinished call's last event.
    if ((span.usage() != nullptr || has_usage_) && !span.unfinished) {
        call.usage = span.usage() != nullptr ? *span.usage() : ThreadUsage{};
    }
    call.functions = watched_.back().functions.longest(SlowCall::most_functions);
    call.descendants = open_.back().descendants;
    call.depth = open_.size() - 1;
    for (const Open& parent :
         std::span{open_}.first(call.depth).last(std::min(call.depth, SlowCall::most_parents))) {
        call.parents.emplace_back(names_[parent.name]);
    }
    call.children = children_.longest(watched_.back().first_child, names_);
}

}  // namespace tare::detail
