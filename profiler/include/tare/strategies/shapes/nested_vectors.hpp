#pragma once

#include <deque>
#include <new>
#include <span>
#include <string_view>
#include <utility>

#include <tare/detail/cursor.hpp>
#include <tare/detail/input.hpp>

namespace tare::detail {

/// Builds the decoded form at once, as PyTorch did before 2022. Simple, but it allocates for each
/// operator, and twice more for each tensor.
struct NestedVectorsShapes {
    static constexpr std::string_view name = "nested_vectors";
    using Key = std::vector<Input>*;
    using SideStore = std::deque<std::vector<Input>>;

    struct Encoder : InputSink<Encoder> {
        std::vector<Input> inputs;

        Encoder() = default;

        template <class Sizes, class Strides>
        void tensor(Dtype dtype, const Sizes& sizes, const Strides& strides) {
            inputs.push_back({InputTag::tensor,
                              dtype,
                              0,
                              {std::begin(sizes), std::end(sizes)},
                              {std::begin(strides), std::end(strides)}});
        }
        void put(InputTag tag, std::uint64_t bits = 0) {
            inputs.push_back({tag, Dtype::unknown, bits});
        }
    };

    template <class Recorder, class... Values>
    static void record(Epoch epoch, const Values&... values) noexcept {
        constexpr std::size_t usual_inputs = 4;
        Encoder encoder;
        try {
            encoder.inputs.reserve(usual_inputs);
            (encoder.add(values), ...);
        } catch (const std::bad_alloc&) {
            return;
        }
        Recorder::template emit<Kind::inputs, NestedVectorsShapes>(epoch, &encoder.inputs);
    }

    static constexpr std::size_t words(Key /*inputs*/) noexcept { return words_for(sizeof(Key)); }
    static void encode(Word* out, Key inputs, SideStore& store) noexcept {
        out[-1] = make_header(Kind::inputs, words({}));
        try {
            store_words<Key>(out, &store.emplace_back(std::move(*inputs)));
        } catch (const std::bad_alloc&) {
            store_words<Key>(out, nullptr);
        }
    }
    static std::vector<Input> decode(std::span<const Word> payload) {
        const auto* const inputs = load_words<Key>(payload.data());
        return inputs != nullptr ? *inputs : std::vector<Input>{};
    }
};

}  // namespace tare::detail
