#pragma once

#include <span>
#include <vector>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// Visits one thread's complete spans and its flows. `spans` must be in begin order with their
/// depths set, and `flows` in time order.
inline void visit_nested_spans(std::span<const Span> spans, std::span<const Flow> flows,
                               TraceVisitor& visitor) {
    std::vector<const Span*> open;
    const auto end_down_to = [&](std::size_t depth) {
        for (; open.size() > depth; open.pop_back()) {
            visitor.end(*open.back());
        }
    };
    auto flow = flows.begin();
    for (const Span& span : spans) {
        end_down_to(span.depth);
        if (span.is_mark) {
            visitor.mark(span);
        } else {
            visitor.begin(*open.emplace_back(&span));
        }
        for (; flow != flows.end() && flow->at_ns <= span.start_ns; ++flow) {
            visitor.flow(*flow);
        }
    }
    end_down_to(0);
    for (; flow != flows.end(); ++flow) {
        visitor.flow(*flow);
    }
}

}  // namespace tare::detail
