#include "profiler/decode/native/lane_decoder.hpp"

#include <algorithm>
#include <cmath>

namespace tare::detail::native {
namespace {

/// `base_ns` is a sound time.
std::int64_t time_after(std::int64_t base_ns, std::int64_t offset_ns) {
    return offset_ns >= -base_ns && offset_ns <= latest_time_ns - base_ns ? base_ns + offset_ns
                                                                          : throw Damage{};
}

void read_fields(Unpacker& in, Span& span) {
    in(span);
    if (span.overhead_ns < 0 || span.overhead_ns > latest_time_ns) {
        span.overhead_ns = 0;
        throw Damage{};
    }
    if (const Details* const details = span.details.get();
        details != nullptr && (details->unrecorded_ns < 0 || details->transfer_ns < 0 ||
                               (details->device && details->device->length_ns < 0) ||
                               (details->usage && !details->usage->is_sound()))) {
        span.details = nullptr;
        throw Damage{};
    }
}

}  // namespace

inline const LaneDecoder::Name& LaneDecoder::name_for(std::uint64_t code, Unpacker& in) {
    if (code == is_new_name) [[unlikely]] {
        const std::lock_guard lock{shared_names_.mutex};
        const NameId id = shared_names_.texts.id_of(in.take<std::string_view>());
        return names_.emplace_back(Name{shared_names_.texts[id], id});
    }
    return code - first_known_name < names_.size() ? names_[code - first_known_name]
                                                   : throw Damage{};
}

inline void LaneDecoder::end_range() {
    Span& range = !open_.empty() ? open_.back() : throw Damage{};
    range.end_ns = std::max(range.start_ns, now_ns_);
    visitor_.end(range);
    const std::int64_t overhead_ns = range.overhead_ns;
    open_.pop_back();
    // For a range whose own end the file lacks.
    if (!open_.empty()) {
        add_to(open_.back().overhead_ns, overhead_ns);
    }
}

void LaneDecoder::read(std::string_view chunk) {
    // Version 1 had no overheads, and no bit for them.
    const unsigned end_bits = version_ == 1 ? 1 : 2;
    for (Unpacker in{chunk, version_}; !in.is_empty();) {
        const std::uint64_t first = in.take_number();
        const bool is_plain_end = (first & is_no_plain_end) == 0;
        now_ns_ =
            time_after(now_ns_, static_cast<std::int64_t>(first >> (is_plain_end ? end_bits : 1U)));
        if (is_plain_end) {
            if (first % (1U << end_bits) == has_new_overhead) {
                overhead_ns_ = time_after(0, static_cast<std::int64_t>(in.take_number()));
            }
            (!open_.empty() ? open_.back() : throw Damage{}).overhead_ns = overhead_ns_;
            end_range();
        } else if (const std::uint64_t code = in.take_number(); code != is_no_beginning) {
            const Name& name = name_for(code, in);
            Span& range = open_.emplace_back(static_cast<std::uint32_t>(open_.size()));
            range.name = name.text;
            range.name_id = name.id;
            range.start_ns = range.end_ns = now_ns_;
            visitor_.begin(range);
        } else if (const std::uint64_t kind = in.take_number(); version_ == 1) {
            // Its records have no length, so none can be passed over.
            read_record(kind <= last_known_record ? static_cast<Record>(kind) : throw Damage{}, in);
        } else if (Unpacker body = in.take_part(); kind <= last_known_record) {
            read_record(static_cast<Record>(kind), body);
        }
    }
}

Span LaneDecoder::named_span(Unpacker& in) {
    const Name& name = name_for(in.take_number(), in);
    Span span;
    span.name = name.text;
    span.name_id = name.id;
    span.start_ns = span.end_ns = now_ns_;
    return span;
}

void LaneDecoder::read_mark(Unpacker& in, Record record) {
    Span mark = named_span(in);
    record != Record::mark ? in(mark.value) : read_fields(in, mark);
    mark.is_mark = true;
    mark.is_counter = record == Record::counter;
    mark.is_function_sample = record == Record::function_sample;
    mark.depth = static_cast<std::uint32_t>(open_.size());
    visitor_.mark(std::isfinite(mark.value) ? mark : throw Damage{});
}

void LaneDecoder::read_viewer_event(Unpacker& in) {
    Span event = named_span(in);
    read_fields(in, event);
    in(event.is_mark);
    event.end_ns = std::max(now_ns_, time_after(now_ns_, in.take<std::int64_t>()));
    visitor_.viewer_event(event.details != nullptr ? event : throw Damage{});
}

void LaneDecoder::read_async_span(Unpacker& in, bool is_whole) {
    Span span = named_span(in);
    const auto thread = threads_.find(in.take<std::uint32_t>());
    span.start_ns = time_after(now_ns_, in.take<std::int64_t>());
    read_fields(in, span);
    if (thread == threads_.end()) {
        throw Damage{};
    }
    if (is_whole) {
        span.end_ns = std::max(span.start_ns, time_after(span.start_ns, in.take<std::int64_t>()));
        visitor_.async_span(span, *thread->second);
    } else {
        async_halves_.begin(in.take_number(), std::move(span), thread->second);
    }
}

void LaneDecoder::read_record(Record record, Unpacker& in) {
    switch (record) {
        case Record::set_time:
            now_ns_ = time_after(0, in.take<std::int64_t>());
            return;
        case Record::forget_names:
            names_.clear();
            return;
        case Record::mark:
        case Record::counter:
        case Record::function_sample:
            read_mark(in, record);
            return;
        case Record::call_totals: {
            const auto thread = threads_.find(in.take<std::uint32_t>());
            const auto totals = in.take<CallTotals>();
            visitor_.call_totals(totals, thread != threads_.end() && totals.is_sound()
                                             ? *thread->second
                                             : throw Damage{});
            return;
        }
        case Record::viewer_event:
            read_viewer_event(in);
            return;
        case Record::whole_end:
            read_fields(in, !open_.empty() ? open_.back() : throw Damage{});
            end_range();
            return;
        case Record::open_range: {
            const std::uint64_t depth = in.take_number();
            read_fields(in, depth < open_.size() ? open_[depth] : throw Damage{});
            return;
        }
        case Record::flow: {
            Flow flow;
            flow.phase = static_cast<char>(in.take<unsigned char>());
            in(flow.binds_to_enclosing, flow.id);
            flow.at_ns = time_after(now_ns_, in.take<std::int64_t>());
            flow.category = name_for(in.take_number(), in).text;
            flow.name = name_for(in.take_number(), in).text;
            visitor_.flow(std::string_view{"stf"}.find(flow.phase) != std::string_view::npos
                              ? flow
                              : throw Damage{});
            return;
        }
        case Record::async_span:
        case Record::async_begin:
            read_async_span(in, record == Record::async_span);
            return;
        case Record::async_end:
            async_halves_.end(in.take_number(), now_ns_);
            return;
    }
}

}  // namespace tare::detail::native
