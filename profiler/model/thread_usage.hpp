#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace tare::detail {

/// What kept a thread from its own work during a range, with the ranges inside it. No figure is
/// negative or above `most`.
struct ThreadUsage {
    static constexpr std::int64_t most = std::int64_t{1} << 60;

    // The time off the CPU.
    std::int64_t blocked_ns = 0;       ///< In a sleep, a lock or I/O.
    std::int64_t preempted_ns = 0;     ///< The thread could have run.
    std::int64_t major_faults_ns = 0;  ///< Waiting for pages to be read in.
    /// The time on the CPU in stretches that were thick with page faults.
    std::int64_t minor_faults_ns = 0;
    std::int64_t page_faults = 0;
    std::int64_t voluntary_switches = 0;
    std::int64_t involuntary_switches = 0;

    [[nodiscard]] std::int64_t off_cpu_ns() const {
        return blocked_ns + preempted_ns + major_faults_ns;
    }

    bool operator==(const ThreadUsage&) const = default;
    /// False for figures that a damaged file may hold.
    [[nodiscard]] bool is_sound() const;
    /// Adds `share` of each figure of `more`. A negative share takes it off, down to zero.
    void add(const ThreadUsage& more, double share = 1);
};

struct UsageFigure {
    const char* key;  ///< In a Chrome trace.
    std::int64_t ThreadUsage::* member;
};

inline constexpr std::array<UsageFigure, 7> usage_figures{
    {{"blocked_ns", &ThreadUsage::blocked_ns},
     {"preempted_ns", &ThreadUsage::preempted_ns},
     {"major_faults_ns", &ThreadUsage::major_faults_ns},
     {"minor_faults_ns", &ThreadUsage::minor_faults_ns},
     {"page_faults", &ThreadUsage::page_faults},
     {"voluntary_switches", &ThreadUsage::voluntary_switches},
     {"involuntary_switches", &ThreadUsage::involuntary_switches}}};

inline bool ThreadUsage::is_sound() const {
    return std::ranges::all_of(usage_figures, [this](const UsageFigure& figure) {
        return this->*figure.member >= 0 && this->*figure.member <= most;
    });
}

inline void ThreadUsage::add(const ThreadUsage& more, double share) {
    for (const auto& [key, member] : usage_figures) {
        const std::int64_t part =
            share == 1 ? more.*member
                       : static_cast<std::int64_t>(static_cast<double>(more.*member) * share);
        this->*member = std::clamp<std::int64_t>(this->*member + part, 0, most);
    }
}

/// Why a call of that length took so long: the largest of its losses if that is a third of it or
/// more, and otherwise "cpu". A half would be too much, since one rival for the core takes a half.
inline std::string_view cause_of(const ThreadUsage& usage, std::int64_t length_ns) {
    using Loss = std::pair<std::int64_t, std::string_view>;
    const auto [lost_ns, cause] =
        std::max({Loss{usage.blocked_ns, "blocked"}, Loss{usage.preempted_ns, "preempted"},
                  Loss{usage.major_faults_ns + usage.minor_faults_ns, "page_faults"}});
    return lost_ns > 0 && lost_ns >= length_ns / 3 ? cause : "cpu";
}

}  // namespace tare::detail
