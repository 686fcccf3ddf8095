#pragma once

#include <span>
#include <utility>
#include <vector>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// The beginnings, ends and marks of one thread, held back until it is known whether they are
/// wanted. Most are thrown away, so a range with only a name and times is held without a Span.
class HeldEvents final : public TraceVisitor {
public:
    void begin(const Span& range) override {
        events_.push_back({range.name, range.start_ns, 0, range.name_id, Step::begin});
    }

    void end(const Span& range) override {
        if (range.has_only_name_and_times()) [[likely]] {
            events_.push_back({{}, range.end_ns, range.overhead_ns, 0, Step::plain_end});
        } else {
            hold_whole(range, Step::whole_end);
        }
    }

    void mark(const Span& mark) override { hold_whole(mark, Step::mark); }

    /// Their names are looked up only if they are replayed.
    void bare_events(const BareEvents& bare) override {
        text_of_ = bare.text_of;
        events_.push_back(
            {{}, static_cast<std::int64_t>(bare.events.size()), 0, 0, Step::bare_events});
        bare_.insert(bare_.end(), bare.events.begin(), bare.events.end());
    }

    [[nodiscard]] std::size_t size() const { return events_.size() + bare_.size(); }

    void clear() {
        events_.clear();
        wholes_.clear();
        bare_.clear();
    }

    /// The first range that is held gets the depth `first_depth`.
    void replay(TraceVisitor& visitor, std::size_t first_depth = 0) const {
        Replay replay{visitor, static_cast<std::uint32_t>(first_depth), wholes_.begin()};
        for (std::span rest{bare_}; const Event& event : events_) {
            if (event.step != Step::bare_events) {
                replay.tell(event);
                continue;
            }
            const auto count = static_cast<std::size_t>(event.at_ns);
            for (const auto& [at_ns, name, overhead_ns] :
                 std::exchange(rest, rest.subspan(count)).first(count)) {
                replay.tell(name != 0 ? Event{text_of_(name), at_ns, 0, 0, Step::begin}
                                      : Event{{}, at_ns, overhead_ns, 0, Step::plain_end});
            }
        }
    }

private:
    enum class Step : std::uint8_t { begin, plain_end, whole_end, mark, bare_events };

    struct Event {
        std::string_view name;
        std::int64_t at_ns;  ///< For bare events, how many they are.
        std::int64_t overhead_ns;
        NameId name_id;
        Step step;
    };

    struct Replay {
        TraceVisitor& visitor;
        std::uint32_t first_depth;
        std::vector<Span>::const_iterator whole;
        std::vector<Span> open{};

        void tell(const Event& event) {
            const auto depth = static_cast<std::uint32_t>(first_depth + open.size());
            if (event.step == Step::begin) {
                Span& range = open.emplace_back(depth);
                range.name = event.name;
                range.name_id = event.name_id;
                range.start_ns = range.end_ns = event.at_ns;
                visitor.begin(range);
            } else if (event.step == Step::mark) {
                Span mark = *whole++;
                mark.depth = depth;
                visitor.mark(mark);
            } else {
                Span& range = open.back();
                range.end_ns = event.at_ns;
                range.overhead_ns = event.overhead_ns;
                if (event.step == Step::whole_end) {
                    range = *whole++;
                    range.depth = depth - 1;
                }
                visitor.end(range);
                open.pop_back();
            }
        }
    };

    void hold_whole(const Span& span, Step step) {
        events_.push_back({{}, 0, 0, 0, step});
        wholes_.push_back(span);
    }

    std::vector<Event> events_;
    std::vector<Span> wholes_;  ///< Of the whole ends and the marks, in order.
    std::vector<BareEvents::Event> bare_;
    std::string_view (*text_of_)(NameId) noexcept = nullptr;
};

}  // namespace tare::detail
