#pragma once

#include <bit>
#include <stdexcept>
#include <string_view>
#include <type_traits>

#include "profiler/formats/native_format.hpp"

namespace tare::detail::native {

/// Thrown for an invalid part of a file. The data before that part may still be used.
struct Damage : std::runtime_error {
    Damage() : std::runtime_error{"the file is damaged"} {}
};

/// Reads what a Packer wrote. Each call throws Damage if the bytes run out.
class Unpacker {
public:
    /// `version` is that of the file.
    Unpacker(std::string_view bytes, std::uint32_t version)
        : at_{bytes.data()}, end_{bytes.data() + bytes.size()}, version_{version} {}

    void operator()(auto&... values) { (get(values), ...); }

    /// A field that is absent is zero or empty, and one with a tag beyond these is passed over.
    void tagged(InVersion1 old, auto&... values) {
        ((values = {}), ...);
        if (version_ == 1) {
            std::size_t place = 0;
            ((++place <= old.fields ? get(values) : void()), ...);
            return;
        }
        while (const std::uint64_t tag = take_number()) {
            Unpacker field = take_part();
            std::uint64_t place = 0;
            ((++place == tag ? field.get(values) : void()), ...);
        }
    }

    /// What Packer::put_with_length() wrote.
    Unpacker take_part() { return {take<std::string_view>(), version_}; }

    template <class T>
    T take() {
        T value{};
        get(value);
        return value;
    }

    std::uint64_t take_number() {
        std::uint64_t number = 0;
        for (unsigned shift = 0; at_ != end_ && shift < 64; shift += 7) {
            const auto byte = static_cast<unsigned char>(*at_++);
            number |= std::uint64_t{byte & 0x7FU} << shift;
            if (byte < 0x80) [[likely]] {
                return number;
            }
        }
        throw Damage{};
    }

    unsigned char take_byte() {
        return at_ != end_ ? static_cast<unsigned char>(*at_++) : throw Damage{};
    }

    [[nodiscard]] bool is_empty() const { return at_ == end_; }

private:
    /// Each thing that is counted takes at least a byte.
    std::size_t take_count() {
        const std::uint64_t count = take_number();
        return count <= static_cast<std::uint64_t>(end_ - at_) ? count : throw Damage{};
    }

    template <class T>
    void get(T& value) {
        if constexpr (std::is_convertible_v<T, std::string_view>) {
            const std::size_t size = take_count();
            value = std::string_view{at_, size};
            at_ += size;
        } else if constexpr (std::is_same_v<T, double>) {
            value = std::bit_cast<double>(take_number());
        } else if constexpr (std::is_signed_v<T>) {
            const std::uint64_t number = take_number();
            value = static_cast<T>(number >> 1U ^ -(number & 1U));
        } else if constexpr (std::is_enum_v<T>) {
            value = static_cast<T>(take<std::underlying_type_t<T>>());
        } else if constexpr (std::is_scalar_v<T>) {
            value = static_cast<T>(take_number());
        } else if constexpr (requires { value.use_count(); }) {
            value =
                take<bool>()
                    ? std::make_shared<typename T::element_type>(take<typename T::element_type>())
                    : nullptr;
        } else if constexpr (requires { value.has_value(); }) {
            value = take<bool>() ? T{take<typename T::value_type>()} : std::nullopt;
        } else if constexpr (requires { value.index(); }) {
            static_assert(std::variant_size_v<T> == 2);
            take<bool>() ? get(value.template emplace<1>()) : get(value.template emplace<0>());
        } else if constexpr (requires { value.begin(); }) {
            for (std::size_t left = take_count(); left > 0; --left) {
                get(value.emplace_back());
            }
        } else {
            fields(*this, value);
        }
    }

    const char* at_;
    const char* end_;
    std::uint32_t version_;
};

}  // namespace tare::detail::native
