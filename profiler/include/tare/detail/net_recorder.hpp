#pragma once

#include <algorithm>
#include <string_view>

#include <tare/detail/default_clock.hpp>
#include <tare/detail/recorder.hpp>
#include <tare/net_event.hpp>

namespace tare {
class NetEventGuard;
}

namespace tare::detail {

/// The names strategy of a net's recording. It stores all of an event's fields with its name.
struct NetFields {
    using Key = NetEvent;

    /// The two lengths, the four small numbers and the iteration. The texts follow.
    static constexpr std::size_t head_words = 8;

    [[gnu::always_inline]] static std::size_t words(const Key& event) noexcept {
        return head_words + words_for(event.name.size() + event.category.size());
    }

    [[gnu::always_inline]] static void encode(Word* out, const Key& event) noexcept {
        out[0] = static_cast<Word>(event.name.size());
        out[1] = static_cast<Word>(event.category.size());
        out[2] = static_cast<Word>(event.op);
        out[3] = static_cast<Word>(event.task);
        out[4] = static_cast<Word>(event.stream);
        out[5] = static_cast<Word>(event.thread);
        store_words(out + 6, event.iteration);
        char* const text = reinterpret_cast<char*>(out + head_words);
        std::ranges::copy(event.category, std::ranges::copy(event.name, text).out);
    }

    static DecodedName decode(const Word* in) noexcept {
        return {unpack(in).name, head_words + words_for(std::size_t{in[0]} + in[1])};
    }

    static NetEvent unpack(const Word* in) noexcept {
        const char* const text = reinterpret_cast<const char*>(in + head_words);
        return {{text, in[0]},
                {text + in[0], in[1]},
                static_cast<int>(in[2]),
                static_cast<int>(in[3]),
                static_cast<int>(in[4]),
                static_cast<int>(in[5]),
                load_words<std::int64_t>(in + 6)};
    }
};

struct NetThread {
    /// The cursor that it used last. No two recordings have one epoch, so that tells whose it is.
    ChannelCursor* writing = nullptr;
    const NetEventGuard* innermost = nullptr;
};
extern constinit thread_local NetThread net_thread TARE_DETAIL_INITIAL_EXEC;

template <>
struct RecorderState<DefaultClock, NetFields> {
    static constexpr bool follows_nesting = false;
    static constexpr bool notices_stalls = false;

    static Cursor& cursor() noexcept { return *net_thread.writing; }
    static Channel& channel() noexcept { return *net_thread.writing->channel; }
};
using NetRecorder = Recorder<DefaultClock, NetFields>;

}  // namespace tare::detail
