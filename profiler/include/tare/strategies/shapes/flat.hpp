#pragma once

#include <span>
#include <string_view>

#include <tare/detail/cursor.hpp>
#include <tare/detail/input.hpp>

namespace tare::detail {

/// Appends tags, sizes and strides straight to the thread's event blocks. It allocates nothing, and
/// leaves all the structure to be rebuilt by decoding.
struct FlatShapes {
    static constexpr std::string_view name = "flat";

    /// A word of tag, dtype and the two counts; then 64 bits for each size, stride or value. Past
    /// `limit` it writes nothing but goes on counting, so one pass finds either the event or its
    /// size.
    class Encoder : public InputSink<Encoder> {
    public:
        Encoder(std::uintptr_t start, std::uintptr_t limit) : at_{start}, limit_{limit} {}

        template <class Sizes, class Strides>
        [[gnu::always_inline]] void tensor(Dtype dtype, const Sizes& sizes,
                                           const Strides& strides) {
            const std::size_t rank = std::size(sizes);
            const std::size_t stride_count = std::size(strides);
            if ((rank | stride_count) > max_rank) [[unlikely]] {
                put(InputTag::other);
            } else if (Word* const out = next(); take(1 + 2 * (rank + stride_count))) [[likely]] {
                *out = static_cast<Word>(static_cast<Word>(InputTag::tensor) |
                                         static_cast<Word>(dtype) << 8U | rank << 16U |
                                         stride_count << 24U);
                if (rank == stride_count) [[likely]] {
                    copy_together(sizes, strides, out + 1);
                } else {
                    copy(strides, copy(sizes, out + 1));
                }
            }
        }

        [[gnu::always_inline]] void put(InputTag tag) {
            if (Word* const out = next(); take(1)) [[likely]] {
                *out = static_cast<Word>(tag);
            }
        }

        [[gnu::always_inline]] void put(InputTag tag, std::uint64_t bits) {
            if (Word* const out = next(); take(3)) [[likely]] {
                *out = static_cast<Word>(tag);
                store_words(out + 1, bits);
            }
        }

        [[nodiscard]] std::uintptr_t end() const { return at_; }
        [[nodiscard, gnu::always_inline]] Word* next() const {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): as a pointer it could not pass the end.
            return reinterpret_cast<Word*>(at_);
        }

    private:
        static constexpr std::size_t max_rank = 255;

        [[gnu::always_inline]] bool take(std::size_t words) {
            at_ += words * sizeof(Word);
            return at_ <= limit_;
        }

        template <class Number>
        [[gnu::always_inline]] static void store_wide(Word* out, Number number) {
            auto wide = static_cast<std::int64_t>(number);
            // Keeps its loop a plain one: for a few numbers, memcpy and vector code both lose.
            __asm__("" : "+r"(wide));
            store_words(out, wide);
        }

        template <class Numbers>
        [[gnu::always_inline]] static Word* copy(const Numbers& numbers, Word* out) {
            for (const auto number : numbers) {
                store_wide(out, number);
                out += 2;
            }
            return out;
        }

        /// In one loop, whose setting up costs more than its few turns.
        template <class Sizes, class Strides>
        [[gnu::always_inline]] static void copy_together(const Sizes& sizes, const Strides& strides,
                                                         Word* out) {
            const std::size_t rank = std::size(sizes);
            auto size = std::begin(sizes);
            auto stride = std::begin(strides);
            for (std::size_t index = 0; index < rank; ++index, ++size, ++stride) {
                store_wide(out + 2 * index, *size);
                store_wide(out + 2 * (rank + index), *stride);
            }
        }

        std::uintptr_t at_;
        std::uintptr_t limit_;
    };

    template <class Recorder, class... Values>
    [[gnu::always_inline]] static void record(Epoch epoch, const Values&... values) noexcept {
        if (const std::size_t bytes = try_record(Recorder::State::cursor(), values...))
            [[unlikely]] {
            record_cold<Recorder>(epoch, bytes / sizeof(Word) - 1, values...);
        }
    }

    /// The hot path. Returns 0, or the bytes for which the cursor has no room.
    template <class... Values>
    [[gnu::always_inline]] static std::size_t try_record(Cursor& cursor,
                                                         const Values&... values) noexcept {
        return encode(cursor, cursor.next.load_relaxed(), cursor.end_of_room(), values...);
    }

    static std::vector<Input> decode(std::span<const Word> words) {
        std::vector<Input> inputs;
        for (const Word* in = words.data(); in != words.data() + words.size();) {
            const auto number = [&] { return load_words<std::int64_t>((in += 2) - 2); };
            const Word head = *in++;
            Input& input = inputs.emplace_back();
            input.tag = static_cast<InputTag>(head & 0xFFU);
            input.dtype = static_cast<Dtype>(head >> 8U & 0xFFU);
            input.sizes.resize(head >> 16U & 0xFFU);
            input.strides.resize(head >> 24U);
            for (auto* numbers : {&input.sizes, &input.strides}) {
                for (std::int64_t& each : *numbers) {
                    each = number();
                }
            }
            if (input.tag >= InputTag::boolean && input.tag <= InputTag::real) {
                input.bits = static_cast<std::uint64_t>(number());
            }
        }
        return inputs;
    }

private:
    /// Publishes the event and returns 0, or returns the bytes that it needs, header included.
    /// Flattened, as GCC at -O2 would call tare_describe(), and keep the encoder in memory for it.
    template <class... Values>
    [[gnu::flatten]] static std::size_t encode(Cursor& cursor, Word* header, std::uintptr_t limit,
                                               const Values&... values) noexcept {
        const auto start = reinterpret_cast<std::uintptr_t>(header);
        Encoder encoder{start + sizeof(Word), limit};
        (encoder.add(values), ...);
        if (encoder.end() > limit) [[unlikely]] {
            return encoder.end() - start;
        }
        const std::size_t payload_words = (encoder.end() - start) / sizeof(Word) - 1;
        *header = make_header(Kind::inputs, static_cast<Word>(payload_words));
        cursor.next.store_release(encoder.next());
        return 0;
    }

    template <class Recorder, class... Values>
    [[gnu::noinline, gnu::cold]] static void record_cold(Epoch epoch, std::size_t words,
                                                         const Values&... values) noexcept {
        Cursor& cursor = Recorder::State::cursor();
        if (Word* const at =
                reserve(Recorder::State::channel(), cursor, epoch, Kind::inputs, words)) {
            if (encode(cursor, at - 1, reinterpret_cast<std::uintptr_t>(at + words), values...) !=
                0) {
                // The values grew between the two passes. The header stands, with no inputs.
                cursor.next.store_release(at);
            }
        }
    }
};

}  // namespace tare::detail
