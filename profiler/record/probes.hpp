#pragma once

#include <array>
#include <string_view>

#include <tare/detail/recorder.hpp>
#include <tare/dtype.hpp>
#include <tare/strategies/names/inline_copy.hpp>
#include <tare/strategies/names/interned.hpp>
#include <tare/strategies/shapes/flat.hpp>

/// A probe is a run of empty ranges, which a calibration times and throws away.
namespace tare::detail {

/// What the ranges of a probe have.
enum class Probe : std::uint8_t { plain, text, inputs };

inline constexpr std::size_t ranges_in_probe = 8;

/// Records a probe with a cursor that has room for it. Returns the ticks of its events.
using RunProbe = Ticks (*)(Channel& channel, Cursor& cursor, Probe probe) noexcept;

struct ProbeTensor {
    std::array<std::int64_t, 2> sizes;

    friend void tare_describe(auto& inputs, const ProbeTensor& tensor) {
        inputs.tensor(Dtype::float32, tensor.sizes, tensor.sizes);
    }
};

/// It runs the very code that a program has inlined.
template <class Clock>
Ticks run_probe(Channel& channel, Cursor& cursor, Probe probe) noexcept {
    using Real = Recorder<Clock, InternedNames>;
    // The first range is not timed: it only brings the code in.
    const auto time_ranges = [&](auto begin) __attribute__((always_inline)) {
        Ticks start = 0;
        for (std::size_t done = 0;; ++done) {
            begin();
            Real::template emit_with<Kind::end, NoPayload>(channel, cursor, {});
            if (done % ranges_in_probe == 0) [[unlikely]] {
                const Ticks now = cursor.base + (cursor.next.load_relaxed()[-1] & max_value);
                if (done > 0) {
                    return now - start;
                }
                start = now;
            }
        }
    };
    const auto begin_plain = [&]() __attribute__((always_inline)) {
        Real::template emit_with<Kind::begin, InternedNames>(channel, cursor, 0);
    };
    // Hidden from the compiler, which knows as little of a program's names and tensors.
    std::string_view text = "a name of forty bytes, or ten more words";
    ProbeTensor tensor{};  // NOLINT(misc-const-correctness): the next line may change it.
    __asm__("" : "+m"(text), "+m"(tensor));
    if (probe == Probe::text) {
        return time_ranges([&]() __attribute__((always_inline)) {
            Real::template emit_with<Kind::begin_text, InlineCopyNames>(channel, cursor, text);
        });
    }
    if (probe == Probe::inputs) {
        return time_ranges([&]() __attribute__((always_inline)) {
            begin_plain();
            FlatShapes::try_record(cursor, tensor);
        });
    }
    return time_ranges(begin_plain);
}

/// What each range of a probe with a text or with inputs has beyond a plain one.
inline constexpr std::size_t more_words_in_probe = 10;

}  // namespace tare::detail
