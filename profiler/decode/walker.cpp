#include "profiler/decode/walker.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <tare/strategies/names/interned.hpp>

#include "profiler/model/input_text.hpp"

namespace tare::detail {
namespace {

constinit std::array<DecodeAttachment, (max_value >> length_bits) + 1> attachment_decoders{};

constexpr std::size_t most_bare_events = BareEvents::most_events;

/// Both ends work out the id for themselves, so nothing has to be remembered between them.
Flow flow_of(const Span& linked) {
    constexpr unsigned number_bits = 36;
    const auto number =
        static_cast<std::uint64_t>(linked.link.number) % (std::uint64_t{1} << number_bits);
    return {linked.is_backward ? 'f' : 's',
            linked.is_backward,
            "fwdbwd",
            "fwdbwd",
            std::uint64_t{linked.link.thread} << number_bits | number,
            linked.start_ns};
}

bool can_pass_bare_events(const Walk& walk, const TraceVisitor& visitor) {
    return visitor.takes_bare_events() &&
           (walk.layer == nullptr || walk.passes_bare_events_by_layer) &&
           walk.setup.decode_name == &InternedNames::decode;
}

}  // namespace

void decode_in_every_walk(Attachment type, DecodeAttachment decode) noexcept {
    attachment_decoders[static_cast<std::size_t>(type)] = decode;
}

void Walk::add_to(TraceFacts& facts) const {
    // After a pause, such ends are of the ranges that began during it.
    facts.unmatched_ends = pauses.empty() ? facts.unmatched_ends + unmatched_ends : 0;
    facts.skipped_events += skipped_events;
    facts.add_calibration(calibration());
    if (too_deep_ranges > 0) {
        facts.losses.ranges += too_deep_ranges;
        facts.add_cause_of_drops(fmt::format(
            "they lay inside {} others. Look for a push that has no pop", most_open_ranges));
    }
}

Walker::Walker(Walk& walk, ThreadInfo thread, TraceVisitor& visitor)
    : walk_{walk},
      visitor_{visitor},
      wants_inputs_{visitor.wants_inputs()},
      passes_bare_events_{can_pass_bare_events(walk, visitor)} {
    visitor_.thread(thread);
    thread_ = std::make_shared<const ThreadInfo>(std::move(thread));
}

Walker::Walker(Walk& walk, std::shared_ptr<const ThreadInfo> thread, TraceVisitor& visitor,
               std::vector<Span> open, std::int64_t now_ns)
    : walk_{walk},
      visitor_{visitor},
      wants_inputs_{visitor.wants_inputs()},
      passes_bare_events_{can_pass_bare_events(walk, visitor)},
      thread_{std::move(thread)},
      open_{std::move(open)},
      now_ns_{now_ns} {}

/// Adds overhead to the innermost range.
[[gnu::always_inline]] inline void Walker::charge(std::int64_t overhead_ns) {
    if (!open_.empty()) {
        add_to(open_.back().overhead_ns, overhead_ns);
    }
}

/// Accounts for the interval that a timed event closes.
[[gnu::always_inline]] inline void Walker::pass_interval(std::int64_t length_ns) {
    charge(prices_.event_ns());
    walk_.interruptions.add(std::exchange(just_begun_, 0), length_ns);
}

[[gnu::always_inline]] inline void Walker::start(Span& span, const DecodedName& name,
                                                 const Word* encoded_name) {
    // The view was just stored as two words, and one wide load of both would wait for the stores.
    const char* text = name.text.data();
    asm("" : "+r"(text));
    span.name = {text, name.text.size()};
    span.name_id = name.id;
    span.start_ns = span.end_ns = now_ns_;
    if (walk_.layer != nullptr) {
        walk_.layer->span_begins(span, encoded_name);
    }
}

[[gnu::always_inline]] inline void Walker::begin_range(const DecodedName& name,
                                                       const Word* encoded_name) {
    if (open_.size() >= most_open_ranges) [[unlikely]] {
        ++open_too_deep_;
        ++walk_.too_deep_ranges;
        return;
    }
    // Built in place: copying a span just written causes a store-forwarding stall.
    Span& range = open_.emplace_back(static_cast<std::uint32_t>(open_.size()));
    start(range, name, encoded_name);
    // A name that is text has no id, and its length tells most apart.
    just_begun_ = name.id != 0 ? name.id : static_cast<NameId>(name.text.size());
    visitor_.begin(range);
    if (hook_prices_.has_any()) [[unlikely]] {
        charge_hook(name.id);
    }
}

void Walker::charge_hook(NameId name) {
    const auto [inside_ns, outside_ns] = hook_prices_.of(name);
    if (inside_ns + outside_ns == 0) {
        return;
    }
    walk_.probes += {.hooked_calls = 1, .hooks_ns = inside_ns + outside_ns};
    charge(whole_ns(inside_ns, hook_remainder_));
    if (open_.size() > 1) {
        add_to(open_.end()[-2].overhead_ns, whole_ns(outside_ns, hook_remainder_));
    }
}

[[gnu::always_inline]] inline void Walker::end_range() {
    if (open_too_deep_ > 0) [[unlikely]] {
        --open_too_deep_;
        return;
    }
    if (open_.empty()) {
        ++walk_.unmatched_ends;
        return;
    }
    Span& range = open_.back();
    range.end_ns = range.ended_early ? std::clamp(range.end_ns, range.start_ns, now_ns_) : now_ns_;
    visitor_.end(range);
    if (range.link.number >= 0) {
        visitor_.flow(flow_of(range));
    }
    if (range.usage() != nullptr && open_.size() > 1) [[unlikely]] {
        open_.end()[-2].add_usage(*range.usage());
    }
    const std::int64_t overhead_ns = range.overhead_ns;
    open_.pop_back();
    charge(overhead_ns);
}

void Walker::charge(const Stall& stall) {
    const auto later = std::ranges::upper_bound(open_, stall.since_ns, {}, &Span::start_ns);
    if (later != open_.begin() && !gap_start_ns_) {
        later[-1].add_usage(stall.usage);
    }
}

void Walker::read(std::span<const Word> events) {
    EventTime time;
    const Word* at = events.data();
    for (const Stall& stall :
         walk_.stall_finder.find(events, walk_.setup, walk_.timeline, now_ns_)) {
        read_part(std::exchange(at, stall.closing), stall.closing, time);
        charge(stall);
    }
    read_part(at, events.data() + events.size(), time);
}

void Walker::read_part(const Word* at, const Word* end, EventTime& shared_time) {
    const DecodeName decode_name = walk_.setup.decode_name;
    const Timeline timeline = walk_.timeline;
    EventTime time = shared_time;
    while (at != end) {
        // Nearly all events are of these two kinds.
        const Kind kind = kind_of(*at);
        const bool is_rare = (kind != Kind::end && kind != Kind::begin) || gap_start_ns_;
        if (is_rare || (passes_bare_events_ && kind == Kind::begin && at[1] != 0 &&
                        open_.size() + most_bare_events <= most_open_ranges)) {
            EventTime moved = time;
            at = is_rare ? read_any(at, moved) : read_bare(at, end, moved);
            time = moved;
            continue;
        }
        __builtin_prefetch(std::min(at + 256, end));  // Another core has just written them.
        time.move_to(*at++);
        const std::int64_t before_ns = now_ns_;
        // Not std::max, whose branch would be mispredicted whenever the clock has not moved.
        if (const std::int64_t time_ns = timeline.nanoseconds(time.now); time_ns >= now_ns_)
            [[likely]] {
            now_ns_ = time_ns;
        }
        pass_interval(now_ns_ - before_ns);
        if (kind == Kind::end) {
            end_range();
        } else {
            const DecodedName name = decode_name(at);
            begin_range(name, at);
            charge(prices_.payload_ns(true, name.words));
            at += name.words;
        }
    }
    shared_time = time;
}

const Word* Walker::read_bare(const Word* at, const Word* end, EventTime& time) {
    // NOLINTBEGIN(cppcoreguidelines-pro-type-member-init): each is written before it is read.
    std::array<BareEvents::Event, most_bare_events> events;
    std::array<std::uint16_t, most_bare_events> still_open;  // Places in `events`.
    // NOLINTEND(cppcoreguidelines-pro-type-member-init)
    std::size_t count = 0;
    std::size_t depth = 0;
    // In locals, which the stores to the arrays cannot alias.
    const Timeline timeline = walk_.timeline;
    EventTime own_time = time;
    std::int64_t now_ns = now_ns_;
    NameId just_begun = just_begun_;
    Interruptions& interruptions = walk_.interruptions;
    const std::uint32_t event_ns = prices_.event_ns();
    for (; count < most_bare_events && at != end; ++count) {
        const Word header = *at;
        NameId name = 0;
        std::uint32_t overhead_ns = 0;
        if (kind_of(header) == Kind::end && depth > 0) {
            overhead_ns = static_cast<std::uint32_t>(count - still_open[--depth]) * event_ns;
            ++at;
        } else if (kind_of(header) == Kind::begin && at[1] != 0) {
            __builtin_prefetch(at + 256);  // Another core has just written them.
            still_open[depth++] = static_cast<std::uint16_t>(count);
            name = at[1];
            at += 2;
        } else {
            break;
        }
        own_time.move_to(header);
        const std::int64_t before_ns = now_ns;
        now_ns = std::max(now_ns, timeline.nanoseconds(own_time.now));
        interruptions.add(std::exchange(just_begun, name), now_ns - before_ns);
        events[count] = {now_ns, name, overhead_ns};
    }
    time = own_time;
    just_begun_ = just_begun;
    now_ns_ = now_ns;
    visitor_.bare_events({std::span{events}.first(count), interned_text});
    std::size_t charged = 0;
    const auto charge_events_before = [&](std::size_t place) {
        charge(static_cast<std::int64_t>((place - std::exchange(charged, place)) * event_ns));
    };
    for (const std::uint16_t place : std::span{still_open}.first(depth)) {
        charge_events_before(place + 1U);
        Span& range = open_.emplace_back(static_cast<std::uint32_t>(open_.size()));
        range.name_id = events[place].name;
        range.name = interned_text(range.name_id);
        range.start_ns = range.end_ns = events[place].at_ns;
        if (walk_.layer != nullptr) {
            walk_.layer->span_begins(range, &events[place].name);
        }
    }
    charge_events_before(count);
    return at;
}

const Word* Walker::read_any(const Word* at, EventTime& time) {
    const Event event = read_event(at, walk_.setup.decode_name, time);
    const Word* const next = at + 1 + event.payload.size();
    if (event.kind == Kind::tick) {
        return next;
    }
    if (event.kind == Kind::abandon) {
        abandon(event.value, walk_.timeline.nanoseconds(time.now));
        return next;
    }
    const std::int64_t before_ns = now_ns_;
    if (is_timed(event.kind)) {
        // Time stands still while a clock that stepped back catches up.
        now_ns_ = std::max(now_ns_, walk_.timeline.nanoseconds(time.now));
        end_gap();
    }
    if (event.kind == Kind::extension) {
        apply_extension(event, now_ns_ - before_ns);
        return next;
    }
    if (is_timed(event.kind)) {
        pass_interval(now_ns_ - before_ns);
    }
    if (ends_range(event.kind)) {
        end_range();
    }
    if (begins_range(event.kind)) {
        begin_range(event.name, event.payload.data());
    } else if (event.kind != Kind::end) {
        apply(event);
    }
    charge(prices_.payload_ns(is_timed(event.kind), event.payload.size()));
    return next;
}

/// `elapsed_ns` is the time since the event before.
void Walker::apply_extension(const Event& event, std::int64_t elapsed_ns) {
    const Word* const value = event.payload.data() + 1;
    const double ns_per_tick = walk_.timeline.ns_per_tick();
    // The cold path may write its own extensions between long work of tare's and the record of
    // that.
    const bool follows_extension = std::exchange(extension_ns_, now_ns_) == now_ns_ - elapsed_ns;
    unclaimed_ns_ = (follows_extension ? unclaimed_ns_ : 0) + elapsed_ns;
    if (event.is(Extension::gap) && !open_.empty()) {
        gap_start_ns_ = now_ns_;
    } else if (event.is<Ticks>(Extension::own_time)) {
        // More than has elapsed would be a jump of the clock.
        const std::int64_t own_ns =
            std::llround(std::fmin(static_cast<double>(load_words<Ticks>(value)) * ns_per_tick,
                                   static_cast<double>(unclaimed_ns_)));
        unclaimed_ns_ -= own_ns;
        charge(own_ns);
    } else if (event.is<EventCosts>(Extension::event_costs)) {
        walk_.probes += prices_.follow(load_words<EventCosts>(value), ns_per_tick);
    } else if (event.is<PayloadCosts>(Extension::payload_costs)) {
        prices_.follow(load_words<PayloadCosts>(value), ns_per_tick);
    } else if (event.is<HookCosts>(Extension::hook_costs)) {
        const auto costs = load_words<HookCosts>(value);
        hook_prices_.set(costs.hook, costs.inside_ticks * ns_per_tick,
                         costs.outside_ticks * ns_per_tick);
        passes_bare_events_ = false;  // Those have one price for all.
    }
}

void Walker::apply(const Event& event) {
    const Word* const payload = event.payload.data();
    if (event.kind == Kind::mark) {
        Span mark;
        mark.is_mark = true;
        mark.depth = static_cast<std::uint32_t>(open_.size());
        start(mark, event.name, payload);
        visitor_.mark(mark);
    } else if (event.kind == Kind::counter) {
        set_counter(payload);
    } else if (begins_async_span(event.kind)) {
        Span span;
        span.depth = static_cast<std::uint32_t>(open_.size());
        start(span, event.name, payload + async_id_words);
        span.depth = 0;
        walk_.async_halves.begin(load_words<std::uint64_t>(payload), std::move(span), thread_);
    } else if (event.kind == Kind::async_end) {
        walk_.async_halves.end(load_words<std::uint64_t>(payload), now_ns_);
    } else if (!open_.empty() && open_too_deep_ == 0) {
        apply_to_innermost(event, open_.back());
    }
}

void Walker::set_counter(const Word* payload) {
    Span mark{static_cast<std::uint32_t>(open_.size())};
    const auto [name_id, value] = CounterPayload::decode(payload);
    if (!std::isfinite(value)) {
        ++walk_.skipped_events;
        return;
    }
    mark.is_mark = mark.is_counter = true;
    mark.value = value;
    start(mark, {interned_text(name_id), 1, name_id}, payload);
    visitor_.mark(mark);
}

void Walker::apply_to_innermost(const Event& event, Span& innermost) {
    const Word* const payload = event.payload.data();
    if (event.kind == Kind::inputs && wants_inputs_) {
        innermost.edit_details().inputs = input_texts(walk_.setup.decode_inputs(event.payload));
    } else if (event.kind == Kind::forward || event.kind == Kind::backward) {
        innermost.link = LinkPayload::decode(payload);
        innermost.is_backward = event.kind == Kind::backward;
    } else if (event.kind == Kind::attachment) {
        const Word type = type_in(event.value);
        if (type == static_cast<Word>(Attachment::id_number)) {
            innermost.edit_details().id = std::to_string(load_words<std::uint64_t>(payload));
        } else if (type == static_cast<Word>(Attachment::id_text)) {
            innermost.edit_details().id = InlineCopyNames::decode(payload).text;
        } else if (const DecodeAttachment decode = attachment_decoders[type]) {
            decode(innermost, payload, walk_.process_rank);
        } else if (walk_.layer != nullptr) {
            walk_.layer->attach(innermost, static_cast<Attachment>(type), payload);
        }
    }
}

void Walker::end_gap() {
    if (const std::int64_t length = now_ns_ - gap_start_ns_.value_or(now_ns_); length > 0) {
        open_.back().edit_details().unrecorded_ns += length;
    }
    gap_start_ns_.reset();
}

void Walker::abandon(std::size_t ranges, std::int64_t end_ns) {
    now_ns_ = std::max(now_ns_, end_by_pause(walk_.pauses, now_ns_, end_ns));
    end_gap();
    const std::size_t dropped = std::min(ranges, open_too_deep_);
    open_too_deep_ -= dropped;
    for (ranges -= dropped; ranges > 0 && !open_.empty(); --ranges) {
        open_.back().unfinished = true;
        end_range();
    }
}

void Walker::finish(std::int64_t end_ns) {
    abandon(open_.size() + open_too_deep_, end_ns);
    if (walk_.layer != nullptr) {
        walk_.layer->thread_ends(*thread_);
    }
}

}  // namespace tare::detail
