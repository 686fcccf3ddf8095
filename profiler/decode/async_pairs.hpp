#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// Where a walker leaves the halves of asynchronous spans.
class AsyncHalves {
public:
    virtual void begin(std::uint64_t id, Span span, std::shared_ptr<const ThreadInfo> thread) = 0;
    virtual void end(std::uint64_t id, std::int64_t end_ns) = 0;

protected:
    ~AsyncHalves() = default;
};

/// Joins the two halves of each asynchronous span, which may lie in different threads and come in
/// either order. It gives the visitor each span as soon as it is whole.
class AsyncPairs final : public AsyncHalves {
public:
    struct Beginning {
        Span span;
        std::shared_ptr<const ThreadInfo> thread;
    };

    explicit AsyncPairs(TraceVisitor& visitor) : visitor_{visitor} {}

    void begin(std::uint64_t id, Span span, std::shared_ptr<const ThreadInfo> thread) override {
        if (const auto end = ends_.extract(id)) {
            give({std::move(span), std::move(thread)}, end.mapped());
        } else {
            beginnings_.emplace(id, Beginning{std::move(span), std::move(thread)});
        }
    }

    void end(std::uint64_t id, std::int64_t end_ns) override {
        if (const auto beginning = beginnings_.extract(id)) {
            give(std::move(beginning.mapped()), end_ns);
        } else {
            ends_.emplace(id, end_ns);
        }
    }

    /// The number of unpaired halves.
    [[nodiscard]] std::size_t waiting() const { return beginnings_.size() + ends_.size(); }
    // Those halves, by id.
    [[nodiscard]] const std::map<std::uint64_t, Beginning>& beginnings() const {
        return beginnings_;
    }
    [[nodiscard]] const std::map<std::uint64_t, std::int64_t>& ends() const { return ends_; }

    /// Ends the open spans at `end_ns`, or at the next of the `pauses`. An unpaired end belongs to
    /// a span already counted as dropped.
    void finish(std::int64_t end_ns, const Pauses& pauses = {}) {
        for (auto& [id, beginning] : beginnings_) {
            beginning.span.unfinished = true;
            const std::int64_t own_end_ns = end_by_pause(pauses, beginning.span.start_ns, end_ns);
            give(std::move(beginning), own_end_ns);
        }
        beginnings_.clear();
    }

private:
    void give(Beginning beginning, std::int64_t end_ns) {
        beginning.span.end_ns = std::max(beginning.span.start_ns, end_ns);
        visitor_.async_span(beginning.span, *beginning.thread);
    }

    TraceVisitor& visitor_;
    std::map<std::uint64_t, Beginning> beginnings_;
    std::map<std::uint64_t, std::int64_t> ends_;
};

}  // namespace tare::detail
