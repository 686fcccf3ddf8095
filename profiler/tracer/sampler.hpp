#pragma once

#include <functional>

#include <tare/net_tracer.hpp>

namespace tare::detail {

/// Decides which iterations are traced, and which are preceded by a dump.
class Sampler {
public:
    struct Decision {
        bool traces;
        bool dumps;
    };

    /// Throws std::invalid_argument for a negative period.
    explicit Sampler(const NetTracerOptions& options);

    Decision decide(std::int64_t iteration);
    /// The first after `iteration` that may be traced or dump.
    [[nodiscard]] std::int64_t next_due(std::int64_t iteration) const noexcept;

    /// The time since the Unix epoch, in place of the system clock's.
    std::function<std::chrono::milliseconds()> wall_clock;

private:
    Decision decide_by_time();

    NetTracerOptions options_;
    std::int64_t trace_nth_;
    std::int64_t dump_nth_;
    std::optional<std::int64_t> traced_slice_;  ///< That of the last iteration, if it was traced.
};

/// Whether the options, or the environment, ask for this net.
bool is_traced(std::string_view net_name, const NetTracerOptions& options);

}  // namespace tare::detail
