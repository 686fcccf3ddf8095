#pragma once

#include <array>
#include <span>
#include <string>

#include "profiler/formats/chunks.hpp"
#include "profiler/model/text_ids.hpp"

namespace tare::detail::native {

/// Turns one thread's events into the records of a lane.
class LaneEncoder : public TraceVisitor {
public:
    LaneEncoder() = default;
    LaneEncoder(const LaneEncoder&) = delete;
    LaneEncoder& operator=(const LaneEncoder&) = delete;
    virtual ~LaneEncoder() = default;

    void begin(const Span& range) override;
    void end(const Span& range) override;
    void mark(const Span& mark) override;
    void flow(const Flow& flow) override;
    [[nodiscard]] bool takes_bare_events() const override { return true; }
    void bare_events(const BareEvents& bare) override;
    void viewer_event(const Span& event) override;

    /// For a new encoder, whose records are to follow another's in the same lane.
    void reset_reader();
    void add_async_span(const Span& span, std::uint32_t began_in_lane);
    void add_call_totals(const CallTotals& totals, std::uint32_t of_lane);

    /// The records that are in no chunk yet.
    [[nodiscard]] std::string_view waiting() const { return records_.bytes(); }
    /// Appends the records so far as a chunk, and forgets them.
    void move_chunk_to(std::string& out, std::uint32_t lane, std::uint32_t sequence = 0);

private:
    // The slow paths of begin() and end(), out of line so that the fast paths save no registers.
    [[gnu::noinline]] void begin_any(std::int64_t start_ns, std::string_view name, NameId id);
    [[gnu::noinline]] void end_any(const Span& range);
    /// Returns how many events it wrote. Stops at the first that needs more than a time and name
    /// index.
    std::size_t put_usual_events(std::span<const BareEvents::Event> events);

    std::uint64_t advance_to(std::int64_t time_ns);
    /// `write` puts its body.
    void put_record(Record record, std::int64_t time_ns, auto write);
    void forget_names_if_many();
    void put_name(std::string_view name, NameId id);

    Packer records_;
    std::int64_t now_ns_ = 0;
    std::int64_t overhead_ns_ = 0;  ///< Of the latest plain end.
    TextIds names_;
    std::size_t name_bytes_ = 0;
    /// For recent name ids, the id and its place in `names_`.
    std::array<std::pair<NameId, NameId>, 256> recent_{};
};

}  // namespace tare::detail::native
