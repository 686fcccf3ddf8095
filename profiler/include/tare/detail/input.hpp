#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <vector>

#include <tare/dtype.hpp>

namespace tare::detail {

enum class InputTag : std::uint8_t {
    other,
    undefined,
    tensor,
    boolean,
    integer,
    natural,
    real,
    list_begin,
    list_end,
    no_scalars  ///< An empty list that is known to be one of numbers.
};

/// One decoded input, or one bracket of a list of them.
struct Input {
    InputTag tag = InputTag::other;
    Dtype dtype = Dtype::unknown;
    std::uint64_t bits = 0;  ///< A scalar's value.
    std::vector<std::int64_t> sizes{};
    std::vector<std::int64_t> strides{};
};

/// What `tare_describe` is handed: `tensor()`, `undefined_tensor()` and `add()`. `Encoder` supplies
/// the first, and `put()` for all else.
template <class Encoder>
class InputSink {
public:
    [[gnu::always_inline]] void undefined_tensor() { self().put(InputTag::undefined); }

    template <class T>
    [[gnu::always_inline]] void add(const T& value) {
        if constexpr (requires { tare_describe(self(), value); }) {
            tare_describe(self(), value);
        } else if constexpr (std::is_floating_point_v<T>) {
            self().put(InputTag::real,
                       __builtin_bit_cast(std::uint64_t, static_cast<double>(value)));
        } else if constexpr (std::is_integral_v<T>) {
            constexpr InputTag whole = std::is_signed_v<T> ? InputTag::integer : InputTag::natural;
            self().put(std::is_same_v<T, bool> ? InputTag::boolean : whole,
                       static_cast<std::uint64_t>(value));
        } else if constexpr (requires {
                                 value.has_value();
                                 *value;
                             }) {
            value.has_value() ? add(*value) : self().put(InputTag::other);
        } else if constexpr (is_list<T>()) {
            self().put(InputTag::list_begin);
            for (const auto& member : value) {
                add(member);
            }
            self().put(InputTag::list_end);
        } else {
            self().put(InputTag::other);
        }
    }

private:
    InputSink() = default;
    friend Encoder;

    /// Text is no list, and neither is a type such as a path, whose members are of its own type.
    template <class T>
    static constexpr bool is_list() {
        if constexpr (requires(const T& value) { *std::begin(value); }) {
            using Member = std::remove_cvref_t<decltype(*std::begin(std::declval<const T&>()))>;
            return !std::is_convertible_v<const T&, std::string_view> && !std::is_same_v<Member, T>;
        }
        return false;
    }

    Encoder& self() { return static_cast<Encoder&>(*this); }
};

}  // namespace tare::detail
