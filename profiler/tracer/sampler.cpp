#include "profiler/tracer/sampler.hpp"

#include <charconv>
#include <limits>
#include <stdexcept>

#include "profiler/control/settings.hpp"

namespace tare::detail {
namespace {

std::int64_t parse_period(std::string_view text) {
    std::int64_t period = -1;
    if (std::from_chars(text.begin(), text.end(), period).ptr != text.end() || period < 0) {
        throw std::invalid_argument{"it is not a count of iterations"};
    }
    return period;
}

bool is_multiple(std::int64_t number, std::int64_t period) {
    return period > 0 && number % period == 0;
}

}  // namespace

Sampler::Sampler(const NetTracerOptions& options)
    : options_{options},
      trace_nth_{options.trace_every_nth
                     ? *options.trace_every_nth
                     : read_setting("TARE_NET_TRACE_NTH", parse_period).value_or(100)},
      dump_nth_{options.dump_every_nth
                    ? *options.dump_every_nth
                    : read_setting("TARE_NET_DUMP_NTH", parse_period).value_or(10'000)} {
    if (std::min({trace_nth_, dump_nth_, options.trace_every.count(), options.trace_for.count()}) <
        0) {
        throw std::invalid_argument{"tare: a net tracer's periods cannot be negative. 0 is never."};
    }
}

Sampler::Decision Sampler::decide(std::int64_t iteration) {
    if (options_.sampling == NetSampling::global_timeslice) {
        return decide_by_time();
    }
    return {is_multiple(iteration, trace_nth_), is_multiple(iteration, dump_nth_)};
}

std::int64_t Sampler::next_due(std::int64_t iteration) const noexcept {
    if (options_.sampling == NetSampling::global_timeslice) {
        return iteration + 1;
    }
    const auto next_multiple = [iteration](std::int64_t period) {
        return period > 0 ? iteration - iteration % period + period
                          : std::numeric_limits<std::int64_t>::max();
    };
    return std::min(next_multiple(trace_nth_), next_multiple(dump_nth_));
}

Sampler::Decision Sampler::decide_by_time() {
    using std::chrono::milliseconds;
    const milliseconds now = wall_clock ? wall_clock()
                                        : std::chrono::duration_cast<milliseconds>(
                                              std::chrono::system_clock::now().time_since_epoch());
    std::optional<std::int64_t> slice;
    if (options_.trace_every.count() > 0 && now % options_.trace_every < options_.trace_for) {
        slice = now / options_.trace_every;
    }
    // A slice also ends where the next begins, as it does if no iteration falls between them.
    const bool has_ended = traced_slice_ && traced_slice_ != slice;
    traced_slice_ = slice;
    return {slice.has_value(), has_ended};
}

bool is_traced(std::string_view net_name, const NetTracerOptions& options) {
    const std::string names = options.names ? *options.names : read_text_setting("TARE_NET_NAMES");
    return options.enabled ||
           (!net_name.empty() && net_name.find(',') == std::string_view::npos &&
            (',' + names).append(",").find(std::string{','}.append(net_name).append(",")) !=
                std::string::npos);
}

}  // namespace tare::detail
