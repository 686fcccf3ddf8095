#include "scenarios/models/known_mixes.hpp"

#include <numeric>

#include <tare/detail/posix_clock.hpp>

namespace tare::scenarios {
namespace {

constexpr std::uint64_t odd_factor = 0x9E3779B97F4A7C15U;

std::uint64_t multiply(std::uint64_t value, std::size_t times) {
    constexpr std::size_t each_turn = 16;
    for (std::size_t turns = times / each_turn; turns > 0; --turns) {
#pragma GCC unroll 16
        for (std::size_t step = 0; step < each_turn; ++step) {
            value *= odd_factor;
            __asm__ volatile("" : "+r"(value));
        }
    }
    return value;
}

std::uint64_t add_in_parallel(std::uint64_t value, std::size_t turns) {
    std::array<std::uint64_t, 8> sums{};
    for (; turns > 0; --turns) {
#pragma GCC unroll 8
        for (std::uint64_t& sum : sums) {
            sum += value;
            __asm__ volatile("" : "+r"(sum));
        }
    }
    return std::accumulate(sums.begin(), sums.end(), value);
}

std::uint64_t load_at_random(std::uint64_t value, std::size_t loads) {
    constexpr unsigned index_bits = 22;
    static const std::vector<std::uint64_t> table(std::size_t{1} << index_bits, 1);
    for (; loads > 0; --loads) {
        value = (value + table[value >> (64 - index_bits)]) * odd_factor;
    }
    return value;
}

/// Takes and returns a deadline, so that the period does not drift. A long-expired deadline means
/// that the workload was paused.
std::uint64_t spin_for(std::uint64_t began_ns, std::size_t length_ns) {
    std::uint64_t now_ns = detail::read_posix_clock(CLOCK_MONOTONIC);
    const std::uint64_t until_ns =
        (now_ns - began_ns < length_ns / 8 ? began_ns : now_ns) + length_ns;
    while (now_ns < until_ns) {
        now_ns = detail::read_posix_clock(CLOCK_MONOTONIC);
    }
    return until_ns;
}

Piece chain(const char* name, std::size_t multiplications, std::vector<Piece> inside = {}) {
    return {Name{name}, multiply, multiplications, std::move(inside)};
}

Workload four_chains(std::size_t scale) {
    return {.pieces = {chain("tiny", 16 * scale), chain("small", 48 * scale),
                       chain("medium", 128 * scale), chain("large", 512 * scale)}};
}

}  // namespace

Workload make_short_mix() { return four_chains(1); }

Workload make_long_mix() { return four_chains(16); }

Workload make_nested_mix() {
    return {.pieces = {chain("request", 64,
                             {chain("parse", 48, {chain("token", 32), chain("lookup", 96)}),
                              chain("run", 160, {chain("lookup", 96), chain("add", 16)})})}};
}

Workload make_throughput_mix() {
    return {.pieces = {{Name{"few sums"}, add_in_parallel, 24},
                       chain("chain", 128),
                       {Name{"many sums"}, add_in_parallel, 400}}};
}

Workload make_memory_mix() {
    return {.pieces = {{Name{"one load"}, load_at_random, 1},
                       chain("chain", 128),
                       {Name{"six loads"}, load_at_random, 6},
                       chain("tiny", 16)}};
}

Workload make_fanout_mix() {
    return {
        .pieces = {chain("parent", 16, std::vector(8, chain("child", 16))), chain("large", 512)}};
}

Workload make_periodic_mix() {
    return {.pieces = {{Name{"first tenth"}, spin_for, 10'000},
                       {Name{"three tenths"}, spin_for, 30'000},
                       {Name{"the rest"}, spin_for, 60'000}}};
}

}  // namespace tare::scenarios
