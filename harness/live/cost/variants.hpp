#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tare::harness {

/// One way of running the program, and so one row of `tare cost`.
struct CostVariant {
    enum class Kind : std::uint8_t { off, sampling, tracing, flight_recorder, other_profiler };

    std::string name;
    Kind kind;
    /// For one of tare's modes: the variable that selects it beside TARE_TRACE, if it needs one.
    std::string setting{};
    /// For another profiler: the shell's words that go before the program.
    std::string prefix{};

    [[nodiscard]] bool is_recorded() const {
        return kind != Kind::off && kind != Kind::other_profiler;
    }
};

/// `off`, tare's modes with the default clock first, and then `others`, which are each NAME=PREFIX.
/// Throws std::runtime_error for one that is not, or whose name is taken.
std::vector<CostVariant> cost_variants(const std::vector<std::string>& others);

}  // namespace tare::harness
