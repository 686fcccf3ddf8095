#include "profiler/decode/native/block_packing.hpp"

#include <algorithm>
#include <array>

#include "profiler/decode/native/unpacker.hpp"
#include "profiler/decode/nvtx_message.hpp"
#include "profiler/formats/packer.hpp"
#include "profiler/record/events.hpp"

namespace tare::detail::native {
namespace {

// What the first byte of a code says. Below the first, it is the guessed event's ticks.
constexpr Word first_two_byte_code = 192;
constexpr Word long_ticks_code = 238;
constexpr Word correction_code = 239;
constexpr Word first_kind_code = 240;

constexpr Word end_of_two_byte_ticks =
    first_two_byte_code + (long_ticks_code - first_two_byte_code) * 256;

/// A *plain* event is an end, or begins a range and has only a name's id. Its *symbol* is that id,
/// if any, over its four bits of kind.
constexpr unsigned kind_bits = 32 - value_bits;
constexpr Word end_symbol = 0;
static_assert(static_cast<Word>(Kind::end) == end_symbol);

/// The guess for a plain event is the symbol that came last time after the same *history*, which is
/// a hash of the latest five plain events' names.
using Guesses = std::array<Word, 1024>;

[[gnu::always_inline]] inline std::size_t extended(std::size_t history, std::uint64_t symbol) {
    return (history * 4 + (symbol >> kind_bits)) % std::tuple_size_v<Guesses>;
}

constexpr std::size_t kinds = payload_layouts.size();
constexpr std::size_t most_block_words = largest_slot_bytes / sizeof(Word);

Word zigzag(Word difference) { return difference << 1U ^ -(difference >> 31U); }
Word unzigzag(Word number) { return number >> 1U ^ -(number & 1U); }

/// The payload of an event whose header has been read. It never reaches beyond `rest`.
std::span<const Word> payload_in(std::span<const Word> rest, Word header, NameEncoding encoding) {
    const PayloadLayout& layout = layout_of(kind_of(header));
    std::size_t words = layout.fixed_words;
    const auto take_word = [&] { return ++words <= rest.size() ? rest[words - 1] : 0; };
    if (layout.tail == Tail::name) {
        ++words;
    }
    if (layout.tail == Tail::text ||
        (layout.tail == Tail::name && encoding == NameEncoding::nvtx_message)) {
        const Word length = take_word();
        words += length < MessageNames::is_id ? words_for(length) : 0;
    } else if (words <= rest.size()) {
        words += words_of_tail(layout.tail, header & max_value, rest.data());
    }
    return rest.first(std::min(words, rest.size()));
}

/// Writes the payloads of events that are not plain. A repeated payload becomes a back-reference. A
/// new payload is delta-encoded against the latest new payload of its kind.
class PayloadPacker {
public:
    char* put(char* out, Kind kind, std::span<const Word> payload) {
        std::uint64_t hash = 0;
        for (const Word word : payload) {
            hash = (hash + word) * 0x9E3779B97F4A7C15U;
        }
        Known& known = known_[hash >> 56U];
        if (known.hash == hash && known.number != 0 && std::ranges::equal(known.payload, payload)) {
            return Packer::write_number(out, known.number);
        }
        known = {payload, hash, ++count_};
        *out++ = 0;
        out = Packer::write_number(out, payload.size());
        const std::span<const Word> latest =
            std::exchange(latest_[static_cast<std::size_t>(kind)], payload);
        for (std::size_t index = 0; index < payload.size(); ++index) {
            out = Packer::write_number(
                out, zigzag(payload[index] - (index < latest.size() ? latest[index] : 0)));
        }
        return out;
    }

private:
    struct Known {
        std::span<const Word> payload;
        std::uint64_t hash = 0;
        std::uint32_t number = 0;
    };

    std::array<Known, 256> known_{};
    std::array<std::span<const Word>, kinds> latest_{};
    std::uint32_t count_ = 0;
};

class PayloadUnpacker {
public:
    /// Returns the end of what it wrote at `out`.
    Word* take(Unpacker& in, Kind kind, Word* out, const Word* end) {
        const auto room = static_cast<std::size_t>(end - out);
        if (const std::uint64_t number = in.take_number(); number != 0) {
            const bool fits = number <= known_.size() && known_[number - 1].size() <= room;
            return std::ranges::copy(fits ? known_[number - 1] : throw Damage{}, out).out;
        }
        const std::uint64_t words = in.take_number();
        const std::span<const Word> latest =
            std::exchange(latest_[static_cast<std::size_t>(kind)],
                          known_.emplace_back(out, words <= room ? words : throw Damage{}));
        for (std::size_t index = 0; index < words; ++index) {
            out[index] = unzigzag(in.take<Word>()) + (index < latest.size() ? latest[index] : 0);
        }
        return out + words;
    }

private:
    std::vector<std::span<const Word>> known_;
    std::array<std::span<const Word>, kinds> latest_{};
};

/// Where a packer is in its block and its output.
struct Packing {
    const Word* at;
    char* out;
    std::size_t history = 0;
    Word header = 0;  ///< Of the latest timed event.
    std::uint32_t ranges = 0;
};

[[gnu::always_inline]] inline void put_correction(Packing& state, Guesses& guesses, Word symbol) {
    guesses[state.history] = symbol;
    *state.out++ = static_cast<char>(correction_code);
    state.out = Packer::write_number(state.out, symbol);
}

[[gnu::always_inline]] inline void put_ticks(Packing& state, Word header) {
    const Word ticks = (header - std::exchange(state.header, header)) & max_value;
    if (ticks < first_two_byte_code) [[likely]] {
        *state.out++ = static_cast<char>(ticks);
    } else if (ticks < end_of_two_byte_ticks) {
        *state.out++ = static_cast<char>(first_two_byte_code + (ticks - first_two_byte_code) / 256);
        *state.out++ = static_cast<char>(ticks - first_two_byte_code);
    } else {
        *state.out++ = static_cast<char>(long_ticks_code);
        state.out = Packer::write_number(state.out, ticks);
    }
}

/// Goes on until an event is not plain, or has not three words before the block ends. It works on a
/// copy of the state, since a store of a char may alias any member.
[[gnu::always_inline]] inline void put_plain_events(Packing& shared, const Word* end,
                                                    Guesses& guesses, bool has_plain_names) {
    Packing state = shared;
    // Beginnings and ends mostly take turns, so a range takes one turn of this loop.
    while (state.at + 2 < end) {
        const auto both = load_words<std::uint64_t>(state.at);
        if (const auto header = static_cast<Word>(both); header > max_value) [[likely]] {
            // Only plain events are ever guessed, so one that matches needs no other test.
            const std::uint64_t symbol = both >> value_bits;
            if (guesses[state.history] != symbol) [[unlikely]] {
                if (!has_plain_names || kind_of(header) > Kind::next || symbol >> 32U != 0) {
                    break;
                }
                put_correction(state, guesses, static_cast<Word>(symbol));
            }
            __builtin_prefetch(state.at + 256);  // Another core has just written them.
            state.history = extended(state.history, symbol);
            put_ticks(state, header);
            ++state.ranges;
            state.at += 2;
        }
        if (const Word header = *state.at; header <= max_value) [[likely]] {
            if (guesses[state.history] != end_symbol) [[unlikely]] {
                put_correction(state, guesses, end_symbol);
            }
            state.history = extended(state.history, end_symbol);
            put_ticks(state, header);
            ++state.at;
        }
    }
    shared = state;
}

}  // namespace

BlockPacker::Packed BlockPacker::pack(std::span<const Word> words) {
    // An event of one word may take a code, its value, a reference and a count.
    constexpr std::size_t most_bytes_of_word = 16;
    if (const std::size_t needed = (words.size() + 1) * most_bytes_of_word; needed > room_bytes_) {
        room_bytes_ = 0;
        room_ = std::make_unique_for_overwrite<char[]>(needed);  // NOLINT(modernize-avoid-c-arrays)
        room_bytes_ = needed;
    }
    const Word* const end = words.data() + words.size();
    Guesses guesses{};
    PayloadPacker payloads;
    Packing state{words.data(), Packer::write_number(room_.get(), words.size())};
    while (state.at < end) {
        put_plain_events(state, end, guesses, encoding_ == NameEncoding::interned);
        if (state.at == end) {
            break;
        }
        const Word header = *state.at++;
        const Kind kind = kind_of(header);
        const std::span<const Word> payload = payload_in({state.at, end}, header, encoding_);
        *state.out++ = static_cast<char>(first_kind_code + static_cast<Word>(kind));
        const Word earlier = is_timed(kind) ? std::exchange(state.header, header) : 0;
        state.out = Packer::write_number(state.out, (header - earlier) & max_value);
        state.out = payloads.put(state.out, kind, payload);
        state.ranges += static_cast<std::uint32_t>(losses_of(kind).ranges);
        state.at += payload.size();
    }
    return {{room_.get(), state.out}, state.ranges};
}

void unpack_block(std::string_view bytes, std::vector<Word>& words) {
    Unpacker in{bytes, format_version};
    const std::uint64_t count = in.take_number();
    words.resize(count <= most_block_words ? count : throw Damage{});
    const Word* const end = words.data() + words.size();
    Guesses guesses{};
    PayloadUnpacker payloads;
    Word value = 0;
    std::size_t history = 0;
    for (Word* out = words.data(); out != end;) {
        Word code = in.take_byte();
        if (code >= first_kind_code) [[unlikely]] {
            const auto kind = static_cast<Kind>(code - first_kind_code);
            const Word number = in.take<Word>();
            value += is_timed(kind) ? number : 0;
            *out++ = make_header(kind, (is_timed(kind) ? value : number) & max_value);
            out = payloads.take(in, kind, out, end);
            continue;
        }
        Word& symbol = guesses[history];
        if (code == correction_code) [[unlikely]] {
            symbol = in.take<Word>();
            code = in.take_byte();
        }
        if (code < first_two_byte_code) [[likely]] {
            value += code;
        } else if (code < long_ticks_code) {
            value += first_two_byte_code + (code - first_two_byte_code) * 256 + in.take_byte();
        } else {
            value += code == long_ticks_code ? in.take<Word>() : throw Damage{};
        }
        history = extended(history, symbol);
        *out++ = symbol << value_bits | (value & max_value);
        if (symbol != end_symbol) {
            *(out != end ? out++ : throw Damage{}) = symbol >> kind_bits;
        }
    }
}

}  // namespace tare::detail::native
