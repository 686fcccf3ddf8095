#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <vector>

#include "profiler/formats/native_format.hpp"

namespace tare::detail::native {

/// Appends values to bytes, as native.md gives them.
class Packer {
public:
    void operator()(const auto&... values) { (put(values), ...); }

    /// Writes a tag, a length and the value for each field that is not zero or empty, and then a 0.
    void tagged(InVersion1 /*unused*/, const auto&... values) {
        std::uint64_t tag = 0;
        (put_field(++tag, values), ...);
        put_number(0);
    }

    /// Prefixes the output of `write` with its length.
    void put_with_length(auto write) {
        put_number(0);
        const std::size_t start = size_;
        write();
        const std::size_t length = size_ - start;
        if (length < 0x80) [[likely]] {
            bytes_[start - 1] = static_cast<char>(length);
            return;
        }
        std::array<char, most_number_bytes> number{};
        const auto more =
            static_cast<std::size_t>(write_number(number.data(), length) - number.data()) - 1;
        room_for(more);
        std::memmove(&bytes_[start + more], &bytes_[start], length);
        std::memcpy(&bytes_[start - 1], number.data(), more + 1);
        size_ += more;
    }

    [[gnu::always_inline]] void put_number(std::uint64_t number) {
        if (number < 0x80 && size_ != capacity_) [[likely]] {
            bytes_[size_++] = static_cast<char>(number);
        } else {
            put_any_number(number);
        }
    }

    [[nodiscard]] std::string_view bytes() const { return {bytes_.data(), size_}; }
    /// It keeps its memory.
    void clear() { size_ = 0; }

    // For fast loops over many numbers: reserve room once, write, and then commit the bytes.

    static constexpr std::size_t most_number_bytes = 10;

    char* room_for(std::size_t more) {
        if (capacity_ - size_ < more) [[unlikely]] {
            bytes_.resize(capacity_ = std::max(2 * capacity_, size_ + more));
        }
        return bytes_.data() + size_;
    }

    /// Seven bits in each byte, the lowest first. All but the last byte have their top bit set.
    /// Returns the end of what it wrote.
    static char* write_number(char* at, std::uint64_t number) {
        for (; number >= 0x80; number >>= 7U) [[unlikely]] {
            *at++ = static_cast<char>(number | 0x80U);
        }
        *at++ = static_cast<char>(number);
        return at;
    }

    void keep_up_to(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.data()); }

private:
    [[gnu::noinline]] void put_any_number(std::uint64_t number) {
        keep_up_to(write_number(room_for(most_number_bytes), number));
    }

    template <class T>
    void put_field(std::uint64_t tag, const T& value) {
        bool is_there = false;
        if constexpr (requires { value.empty(); }) {
            is_there = !value.empty();
        } else {
            is_there = static_cast<bool>(value);
        }
        if (is_there) {
            put_number(tag);
            put_with_length([&] { this->put(value); });
        }
    }

    template <class T>
    void put(const T& value) {
        if constexpr (std::is_convertible_v<T, std::string_view>) {
            put_number(value.size());
            size_ += value.copy(room_for(value.size()), value.size());
        } else if constexpr (std::is_same_v<T, double>) {
            put_number(std::bit_cast<std::uint64_t>(value));
        } else if constexpr (std::is_signed_v<T>) {
            // Zigzag: 0, -1, 1, -2 and so on.
            put_number(static_cast<std::uint64_t>(value) << 1U ^
                       (value < 0 ? ~std::uint64_t{0} : 0));
        } else if constexpr (std::is_scalar_v<T>) {
            put_number(static_cast<std::uint64_t>(value));
        } else if constexpr (requires { *value; }) {
            put(static_cast<bool>(value));
            if (value) {
                put(*value);
            }
        } else if constexpr (requires { value.index(); }) {
            put(value.index());
            std::visit([this](const auto& held) { this->put(held); }, value);
        } else if constexpr (requires { value.begin(); }) {
            put(value.size());
            for (const auto& item : value) {
                put(item);
            }
        } else {
            fields(*this, const_cast<T&>(
                              value));  // The list is shared with the Unpacker. It only reads here.
        }
    }

    std::vector<char> bytes_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

}  // namespace tare::detail::native
