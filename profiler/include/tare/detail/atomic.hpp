#pragma once

#include <cstddef>
#include <cstdint>

// GCC gives each atomic access an instruction of its own, although x86-64 orders a memory operand
// in just the same way. So there, an access and its use are written as one instruction.
#if defined(__x86_64__) && defined(__GCC_ASM_FLAG_OUTPUTS__) && !defined(__NVCC__) && \
    !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define TARE_DETAIL_FOLDS_ATOMICS
#endif

namespace tare::detail {

/// What the hot path needs of std::atomic. That header takes longer to compile than all the rest of
/// <tare/ranges.hpp>.
template <class T>
class Atomic {
public:
    constexpr Atomic() = default;
    constexpr explicit Atomic(T value) noexcept : value_{value} {}
    Atomic(const Atomic&) = delete;
    Atomic& operator=(const Atomic&) = delete;

    [[nodiscard, gnu::always_inline]] T load_relaxed() const noexcept {
        return __atomic_load_n(&value_, __ATOMIC_RELAXED);
    }
    [[nodiscard, gnu::always_inline]] T load_acquire() const noexcept {
        return __atomic_load_n(&value_, __ATOMIC_ACQUIRE);
    }
    [[gnu::always_inline]] void store_relaxed(T value) noexcept {
        __atomic_store_n(&value_, value, __ATOMIC_RELAXED);
    }
    [[gnu::always_inline]] void store_release(T value) noexcept {
        __atomic_store_n(&value_, value, __ATOMIC_RELEASE);
    }

    /// With an acquire load.
    [[nodiscard, gnu::always_inline]] bool is_zero() const noexcept {
#ifdef TARE_DETAIL_FOLDS_ATOMICS
        bool zero = false;
        __asm__ volatile("cmp{%z1 $0, %1| %1, 0}" : "=@cce"(zero) : "m"(value_) : "memory");
        return zero;
#else
        return load_acquire() == 0;
#endif
    }

    /// With a relaxed load.
    [[nodiscard, gnu::always_inline]] bool equals(T other) const noexcept {
#ifdef TARE_DETAIL_FOLDS_ATOMICS
        bool equal = false;
        __asm__ volatile("cmp{ %2, %1| %1, %2}" : "=@cce"(equal) : "r"(other), "m"(value_));
        return equal;
#else
        return load_relaxed() == other;
#endif
    }

    /// Whether it has any of `bits` set, with a relaxed load.
    [[nodiscard, gnu::always_inline]] bool overlaps(std::uint64_t bits) const noexcept {
#ifdef TARE_DETAIL_FOLDS_ATOMICS
        static_assert(sizeof(T) == 8);
        bool has_any = false;
        __asm__ volatile("test{q %1, %2| %2, %1}" : "=@ccne"(has_any) : "er"(bits), "m"(value_));
        return has_any;
#else
        return (load_relaxed() & bits) != 0;
#endif
    }

    /// The same of a pointer's low bits.
    template <std::uint8_t tag>
    [[nodiscard, gnu::always_inline]] bool has_tag() const noexcept {
#ifdef TARE_DETAIL_FOLDS_ATOMICS
        bool is_set = false;
        __asm__ volatile("test{b %1, %2| %b2, %1}" : "=@ccne"(is_set) : "i"(tag), "m"(value_));
        return is_set;
#else
        return (reinterpret_cast<std::uintptr_t>(load_relaxed()) & tag) != 0;
#endif
    }

    /// With a relaxed load.
    [[nodiscard, gnu::always_inline]] bool is_above(T other) const noexcept {
#ifdef TARE_DETAIL_FOLDS_ATOMICS
        bool above = false;
        if constexpr (static_cast<T>(-1) < T{1}) {
            __asm__ volatile("cmp{ %2, %1| %1, %2}" : "=@ccl"(above) : "r"(other), "m"(value_));
        } else {
            __asm__ volatile("cmp{ %2, %1| %1, %2}" : "=@ccb"(above) : "r"(other), "m"(value_));
        }
        return above;
#else
        return load_relaxed() > other;
#endif
    }

    /// A release store of the sum, for the one thread that changes the value. A pointer moves by
    /// `more` of what it points to, whose size is `unit_bytes`.
    [[gnu::always_inline]] void add_as_only_writer(
        std::size_t more, [[maybe_unused]] std::size_t unit_bytes = 1) noexcept {
#ifdef TARE_DETAIL_FOLDS_ATOMICS
        static_assert(sizeof(T) == 8);
        __asm__ volatile("add{q %1, %0| %0, %1}"
                         : "+m"(value_)
                         : "er"(more * unit_bytes)
                         : "memory", "cc");
#else
        store_release(load_relaxed() + more);
#endif
    }

private:
    T value_{};
};

}  // namespace tare::detail
