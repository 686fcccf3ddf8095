#include "profiler/decode/native/event_checker.hpp"

#include <algorithm>
#include <utility>

#include <tare/detail/input.hpp>

#include "profiler/decode/native/unpacker.hpp"
#include "profiler/decode/nvtx_message.hpp"

namespace tare::detail::native {

std::span<Word> EventChecker::take(std::size_t words) {
    return words <= rest_.size() ? std::exchange(rest_, rest_.subspan(words)).first(words)
                                 : throw Damage{};
}

Word& EventChecker::take_word() {
    const std::span<Word> word = take(1);
    if (word.front() == unwritten) {
        throw Damage{};
    }
    return word.front();
}

void EventChecker::check_name() {
    names_.translate(take_word());  // In a message, the domain comes first.
    if (encoding_ == NameEncoding::interned) {
        return;
    }
    if (Word& word = take_word(); word >= MessageNames::is_id) {
        names_.translate(word -= MessageNames::is_id);
        word += MessageNames::is_id;
    } else {
        take(words_for(word));
    }
}

void EventChecker::check_inputs(std::size_t words) {
    constexpr int deepest = 64;
    const std::size_t after = rest_.size() - std::min(rest_.size(), words);
    int depth = 0;
    while (rest_.size() > after && depth <= deepest) {
        const Word head = take_word();
        const auto tag = static_cast<InputTag>(head & 0xFFU);
        const bool has_value = tag >= InputTag::boolean && tag <= InputTag::real;
        depth = std::max(0, depth + static_cast<int>(tag == InputTag::list_begin) -
                                static_cast<int>(tag == InputTag::list_end));
        take(std::size_t{2} * ((head >> 16U & 0xFFU) + (head >> 24U) + (has_value ? 1 : 0)));
    }
    if (rest_.size() != after || depth > deepest) {
        throw Damage{};
    }
}

void EventChecker::check_kernel_call(std::span<Word> payload) const {
    const bool has_text = payload.size() > kernel_call_words && payload[0] == tag_follows;
    const std::size_t text_words = has_text ? 1 + words_for(payload[kernel_call_words]) : 0;
    if (payload.size() != kernel_call_words + text_words || payload[0] == unwritten) {
        throw Damage{};
    }
    if (!has_text) {
        names_.translate(payload[0]);
    }
}

void EventChecker::check_contents(Kind kind, Word value, std::span<Word> payload) {
    bool is_sound = true;
    if (kind == Kind::counter) {
        // A value that was not written is a NaN, which the walker leaves out.
        is_sound = encoding_ == NameEncoding::interned && payload[0] != unwritten;
        names_.translate(payload[0]);
    } else if (kind == Kind::tick) {
        time_.now = time_.base = load_words<Ticks>(payload.data());
        is_sound = time_.base >> 63U == 0;
    } else if (begins_async_span(kind) || kind == Kind::async_end) {
        is_sound = payload[async_id_words - 1] != unwritten;
    } else if (kind == Kind::extension) {
        is_sound = payload.front() != unwritten && payload.back() != unwritten;
    } else if (kind == Kind::attachment) {
        if (type_in(value) == static_cast<Word>(Attachment::kernel_call)) {
            check_kernel_call(payload);
        } else if (type_in(value) == static_cast<Word>(Attachment::popped_early)) {
            is_sound = payload.size() == PoppedEarlyPayload::words({});
        } else if (type_in(value) == static_cast<Word>(Attachment::id_number)) {
            is_sound = payload.size() == words_for(sizeof(std::uint64_t));
        } else if (type_in(value) == static_cast<Word>(Attachment::id_text)) {
            is_sound = !payload.empty() && payload.size() == 1 + words_for(payload[0]);
        }
    }
    if (!is_sound) {
        throw Damage{};
    }
}

void EventChecker::check_event() {
    const Word header = take_word();
    const Kind kind = kind_of(header);
    const Word value = header & max_value;
    if (is_timed(kind)) {
        time_.move_to(header);
    }
    const PayloadLayout& layout = layout_of(kind);
    Word* const payload = take(layout.fixed_words).data();
    const std::size_t tail_words = words_of_tail(layout.tail, value, payload);
    if (kind == Kind::inputs) {
        check_inputs(tail_words <= rest_.size() ? tail_words : throw Damage{});
        return;
    }
    take(tail_words);
    check_contents(kind, value, {payload, layout.fixed_words + tail_words});
    if (layout.tail == Tail::name) {
        check_name();
    } else if (layout.tail == Tail::text) {
        take(words_for(take_word()));
    }
}

void EventChecker::check_plain_events() {
    std::size_t at = 0;
    Word latest = 0;
    while (at + 1 < rest_.size()) {
        const Word header = rest_[at];
        if (kind_of(header) == Kind::begin && rest_[at + 1] != unwritten) {
            names_.translate(rest_[++at]);
        } else if (kind_of(header) != Kind::end) {
            break;
        }
        latest = std::max(latest, header & max_value);
        ++at;
    }
    rest_ = rest_.subspan(at);
    last_tick_ = std::max(last_tick_, time_.base + latest);
}

std::size_t EventChecker::keep_whole_events(std::vector<Word>& words) {
    std::size_t whole = 0;
    std::vector<std::size_t> bare_gaps;
    const bool opens_with_tick = !words.empty() && kind_of(words.front()) == Kind::tick;
    try {
        for (rest_ = std::span{words}.first(opens_with_tick ? words.size() : 0); !rest_.empty();
             whole = words.size() - rest_.size()) {
            // Version 1 had only the gap in this kind, with no payload.
            if (version_ == 1 && kind_of(rest_.front()) == Kind::extension) {
                time_.move_to(take_word());
                bare_gaps.push_back(whole);
            } else {
                check_event();
            }
            last_tick_ = std::max(last_tick_, time_.now);
            if (encoding_ == NameEncoding::interned) {
                check_plain_events();
            }
        }
    } catch (const Damage&) {
        rest_ = {};
    }
    words.resize(whole);
    for (; !bare_gaps.empty(); bare_gaps.pop_back()) {
        words.insert(words.begin() + static_cast<std::ptrdiff_t>(bare_gaps.back()) + 1,
                     type_and_length(Extension::gap, 0));
    }
    return whole;
}

}  // namespace tare::detail::native
