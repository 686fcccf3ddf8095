#include "profiler/formats/lane_encoder.hpp"

#include <utility>

namespace tare::detail::native {
namespace {

/// A plain end gives its overhead only if that is not the `latest_ns`.
[[gnu::always_inline]] inline char* write_end(char* at, std::uint64_t step_ns,
                                              std::int64_t overhead_ns, std::int64_t& latest_ns) {
    if (overhead_ns == std::exchange(latest_ns, overhead_ns)) {
        return Packer::write_number(at, step_ns << 2U);
    }
    return Packer::write_number(Packer::write_number(at, step_ns << 2U | has_new_overhead),
                                static_cast<std::uint64_t>(overhead_ns));
}

}  // namespace

/// Returns the step from the lane's previous time.
inline std::uint64_t LaneEncoder::advance_to(std::int64_t time_ns) {
    if (time_ns < now_ns_) [[unlikely]] {
        records_(is_no_plain_end, is_no_beginning, Record::set_time);
        records_.put_with_length([&] { records_(now_ns_ = time_ns); });
    }
    return static_cast<std::uint64_t>(time_ns - std::exchange(now_ns_, time_ns));
}

void LaneEncoder::put_record(Record record, std::int64_t time_ns, auto write) {
    records_(advance_to(time_ns) << 1U | is_no_plain_end, is_no_beginning, record);
    records_.put_with_length(write);
}

/// Bounds the memory of a trace that has unboundedly many names.
inline void LaneEncoder::forget_names_if_many() {
    if (name_bytes_ > std::size_t{1} << 20) [[unlikely]] {
        put_record(Record::forget_names, now_ns_, [] {});
        names_ = {};
        name_bytes_ = 0;
        recent_ = {};
    }
}

inline void LaneEncoder::put_name(std::string_view name, NameId id) {
    auto& [recent_id, place] = recent_[id % recent_.size()];
    if (id == 0 || recent_id != id) {
        const std::size_t known = names_.size();
        recent_id = id;
        place = names_.id_of(name);
        if (place > known) {
            constexpr std::size_t bytes_to_keep_one = 80;
            name_bytes_ += name.size() + bytes_to_keep_one;
            records_(is_new_name, name);
            return;
        }
    }
    records_.put_number(first_known_name + place - 1);
}

void LaneEncoder::begin(const Span& range) {
    const auto [recent_id, place] = recent_[range.name_id % recent_.size()];
    if (range.name_id == 0 || recent_id != range.name_id || range.start_ns < now_ns_) [[unlikely]] {
        begin_any(range.start_ns, range.name, range.name_id);
        return;
    }
    records_.put_number(
        static_cast<std::uint64_t>(range.start_ns - std::exchange(now_ns_, range.start_ns)) << 1U |
        1U);
    records_.put_number(first_known_name + place - 1);
}

void LaneEncoder::begin_any(std::int64_t start_ns, std::string_view name, NameId id) {
    forget_names_if_many();
    records_.put_number(advance_to(start_ns) << 1U | 1U);
    put_name(name, id);
}

std::size_t LaneEncoder::put_usual_events(std::span<const BareEvents::Event> events) {
    // In locals, since a store of a char may alias any member.
    char* at = records_.room_for(2 * Packer::most_number_bytes * events.size());
    std::int64_t now_ns = now_ns_;
    std::int64_t overhead_ns = overhead_ns_;
    std::size_t done = 0;
    for (; done < events.size() && events[done].at_ns >= now_ns; ++done) {
        const auto [at_ns, name, own_overhead_ns] = events[done];
        const auto step = static_cast<std::uint64_t>(at_ns - now_ns) << 1U;
        if (name == 0) {
            at = write_end(at, step >> 1U, own_overhead_ns, overhead_ns);
        } else if (const auto [recent_id, place] = recent_[name % recent_.size()];
                   recent_id == name) {
            at = Packer::write_number(Packer::write_number(at, step | 1U),
                                      first_known_name + place - 1);
        } else {
            break;
        }
        now_ns = at_ns;
    }
    records_.keep_up_to(at);
    now_ns_ = now_ns;
    overhead_ns_ = overhead_ns;
    return done;
}

void LaneEncoder::bare_events(const BareEvents& bare) {
    // Their times never fall, and an end is never the first. So only a beginning can be unusual.
    for (auto rest = bare.events.subspan(put_usual_events(bare.events)); !rest.empty();
         rest = rest.subspan(1 + put_usual_events(rest.subspan(1)))) {
        begin_any(rest.front().at_ns, bare.text_of(rest.front().name), rest.front().name);
    }
}

void LaneEncoder::end(const Span& range) {
    if (!range.has_only_name_and_times() || range.end_ns < now_ns_) [[unlikely]] {
        end_any(range);
        return;
    }
    const auto step_ns =
        static_cast<std::uint64_t>(range.end_ns - std::exchange(now_ns_, range.end_ns));
    records_.keep_up_to(write_end(records_.room_for(2 * Packer::most_number_bytes), step_ns,
                                  range.overhead_ns, overhead_ns_));
}

void LaneEncoder::end_any(const Span& range) {
    put_record(Record::whole_end, range.end_ns, [&] { records_(range); });
}

void LaneEncoder::mark(const Span& mark) {
    forget_names_if_many();
    const Record record = mark.is_counter           ? Record::counter
                          : mark.is_function_sample ? Record::function_sample
                                                    : Record::mark;
    put_record(record, mark.start_ns, [&] {
        put_name(mark.name, mark.name_id);
        record != Record::mark ? records_(mark.value) : records_(mark);
    });
}

void LaneEncoder::flow(const Flow& flow) {
    put_record(Record::flow, now_ns_, [&] {
        records_(static_cast<unsigned char>(flow.phase), flow.binds_to_enclosing, flow.id,
                 flow.at_ns - now_ns_);
        put_name(flow.category, 0);
        put_name(flow.name, 0);
    });
}

void LaneEncoder::viewer_event(const Span& event) {
    forget_names_if_many();
    put_record(Record::viewer_event, event.start_ns, [&] {
        put_name(event.name, event.name_id);
        records_(event, event.is_mark, event.end_ns - event.start_ns);
    });
}

void LaneEncoder::reset_reader() {
    put_record(Record::set_time, now_ns_, [&] { records_(now_ns_); });
    put_record(Record::forget_names, now_ns_, [] {});
    overhead_ns_ = -1;  // So the next plain end gives its own.
}

void LaneEncoder::add_async_span(const Span& span, std::uint32_t began_in_lane) {
    forget_names_if_many();
    put_record(Record::async_span, now_ns_, [&] {
        put_name(span.name, span.name_id);
        records_(began_in_lane, span.start_ns - now_ns_, span, span.end_ns - span.start_ns);
    });
}

void LaneEncoder::add_call_totals(const CallTotals& totals, std::uint32_t of_lane) {
    put_record(Record::call_totals, now_ns_, [&] { records_(of_lane, totals); });
}

void LaneEncoder::move_chunk_to(std::string& out, std::uint32_t lane, std::uint32_t sequence) {
    append_chunk(out, ChunkType::events, lane, sequence, records_.bytes());
    records_.clear();
}

}  // namespace tare::detail::native
