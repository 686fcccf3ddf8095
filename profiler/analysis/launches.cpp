#include "profiler/analysis/launches.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace tare::detail {
namespace {

bool is_call_of_cuda(const Span& span) {
    const std::string_view category =
        span.details != nullptr ? std::string_view{span.details->category} : "";
    return (category == "cuda_runtime" || category == "cuda_driver" || category == "Runtime") &&
           find_argument(span.details->arguments, "correlation") != nullptr;
}

/// One thread's launches.
class LaunchSums {
public:
    void add(const Launch& launch) { launches_.push_back(launch); }

    void sum_up() {
        std::ranges::sort(launches_, {}, &Launch::start_ns);
        for (const Launch& launch : launches_) {
            Sums next = before_.back();
            add_to(next.kernel_ns, launch.kernel_ns);
            add_to(next.transfer_ns, launch.transfer_ns);
            if (launch.device >= 0) {
                ++next.kernel_launches;
                devices_.push_back(launch.device);
            }
            before_.push_back(next);
        }
    }

    void charge(Span& range) const {
        const auto first =
            std::ranges::lower_bound(launches_, range.start_ns, {}, &Launch::start_ns);
        auto stop = std::ranges::lower_bound(launches_, range.end_ns, {}, &Launch::start_ns);
        stop -= stop > first && stop[-1].end_ns > range.end_ns ? 1 : 0;
        if (stop <= first || is_call_of_cuda(range)) {
            return;
        }
        const Sums& from = before_[static_cast<std::size_t>(first - launches_.begin())];
        const Sums& to = before_[static_cast<std::size_t>(stop - launches_.begin())];
        if (to.kernel_launches > from.kernel_launches) {
            range.edit_details().device = {DeviceTime::State::timed, devices_[from.kernel_launches],
                                           to.kernel_ns - from.kernel_ns};
        }
        if (to.transfer_ns > from.transfer_ns) {
            range.edit_details().transfer_ns = to.transfer_ns - from.transfer_ns;
        }
    }

private:
    struct Sums {
        std::int64_t kernel_ns = 0;
        std::int64_t transfer_ns = 0;
        std::size_t kernel_launches = 0;
    };

    std::vector<Launch> launches_;
    /// Prefix sums over the launches. The last element is the total.
    std::vector<Sums> before_{Sums{}};
    std::vector<int> devices_;  ///< Of each launch that has kernels.
};

void for_each_span_with_details(const LoadedTrace& trace, const auto& visit) {
    for (std::size_t track = 0; track < trace.tracks.size(); ++track) {
        for (const Span& span : trace.tracks[track].spans) {
            if (span.details != nullptr) {
                visit(span, track);
            }
        }
    }
    for (const auto& [span, track] : trace.async_spans) {
        if (span.details != nullptr) {
            visit(span, track);
        }
    }
}

}  // namespace

void charge_ranges(LoadedTrace& trace, const std::vector<Launch>& launches) {
    std::vector<LaunchSums> by_track(trace.tracks.size());
    for (const Launch& launch : launches) {
        if (launch.device >= 0 || launch.transfer_ns > 0) {
            by_track[launch.track].add(launch);
        }
    }
    for (std::size_t track = 0; track < by_track.size(); ++track) {
        by_track[track].sum_up();
        for (Span& span : trace.tracks[track].spans) {
            by_track[track].charge(span);
        }
    }
    for (auto& [span, track] : trace.async_spans) {
        by_track[track].charge(span);
    }
}

void charge_ranges_by_correlation(LoadedTrace& trace) {
    // A correlation holds within a rank. PyTorch gives a device a process of its own.
    using Correlation = std::pair<std::string_view, std::string_view>;
    const auto correlation_of = [&](const Span& span, std::size_t track) {
        const Argument* const number = find_argument(span.details->arguments, "correlation");
        return Correlation{trace.tracks[track].thread.rank,
                           number != nullptr ? std::string_view{number->text()} : ""};
    };
    std::vector<Launch> launches;
    /// An index into `launches`, or nothing if several threads have the correlation.
    std::map<Correlation, std::optional<std::size_t>> places;
    bool has_device_times = false;
    for_each_span_with_details(trace, [&](const Span& span, std::size_t track) {
        has_device_times |= span.details->device || span.details->transfer_ns > 0;
        if (!is_call_of_cuda(span)) {
            return;
        }
        const auto [found, is_new] =
            places.try_emplace(correlation_of(span, track), launches.size());
        if (std::optional<std::size_t>& place = found->second; is_new) {
            launches.push_back({track, span.start_ns, span.end_ns});
        } else if (place && launches[*place].track != track) {
            place.reset();
        }
    });
    if (has_device_times || launches.empty()) {
        return;
    }
    std::uint64_t ambiguous = 0;
    for_each_span_with_details(trace, [&](const Span& span, std::size_t track) {
        const std::optional<int> device = trace.tracks[track].thread.device;
        const std::optional<DeviceWork> work = device_work_in(span.details->category);
        const auto found = work ? places.find(correlation_of(span, track)) : places.end();
        if (!work || !device || found == places.end()) {
            return;
        }
        if (const std::optional<std::size_t> place = found->second) {
            launches[*place].add(*work, *device, span.end_ns - span.start_ns);
        } else {
            ++ambiguous;
        }
    });
    if (ambiguous > 0) {
        trace.known.warnings.push_back(fmt::format(
            "kernels and copies charged to no range, because launches on several threads have "
            "their "
            "correlation: {}. If this file joins several traces, give tare each of them instead.",
            ambiguous));
    }
    charge_ranges(trace, launches);
}

}  // namespace tare::detail
