#include <algorithm>
#include <array>
#include <ctime>
#include <functional>
#include <map>

#include <fmt/chrono.h>

#include <tare/kernels.hpp>
#include <tare/rank.hpp>

#include "profiler/base/atomic_file.hpp"
#include "profiler/base/plain_text.hpp"
#include "profiler/base/warn.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare {
namespace {

using detail::printable;

struct Call {
    std::string_view name;
    std::int64_t end_ns;
    std::int64_t host_ns;  ///< Corrected, and so below zero in some calls that take no time.
    int device;
    std::optional<std::int64_t> device_ns;  ///< Absent if it ran on a device, and was not timed.
    std::uint64_t peak_mib;
};

using Tags = std::map<std::string, std::vector<Call>, detail::NaturalOrder>;

struct Calls final : detail::TraceVisitor {
    detail::TraceFacts facts;
    std::map<int, Tags> ranks;

    explicit Calls(const Trace& trace) {
        facts = detail::source_of(trace).visit(*this);
        if (ranks.empty()) {
            ranks[rank()];
        }
    }

    [[nodiscard]] bool wants_inputs() const override { return false; }
    void end(const detail::Span& span) override {
        const detail::Details* const details = span.details.get();
        if (details == nullptr || !details->kernel || span.unfinished) {
            return;
        }
        Call call{
            span.name, span.end_ns, span.corrected_ns(), details->kernel->device, std::nullopt, 0};
        if (call.device < 0) {
            call.device_ns = 0;
        } else if (details->device && details->device->state == detail::DeviceTime::State::timed) {
            call.device_ns = details->device->length_ns;
            call.peak_mib = details->device->peak_bytes >> 20U;
        }
        ranks[details->kernel->rank][details->kernel->tag].push_back(call);
    }
};

using Cells = std::vector<std::string>;

/// A column grows past its width if a cell needs it to.
std::string left_aligned(const std::vector<Cells>& rows, std::vector<std::size_t> widths) {
    for (const Cells& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], detail::width_of(row[column]) + 1);
        }
    }
    std::string text;
    for (const Cells& row : rows) {
        for (std::size_t column = 0; column + 1 < row.size(); ++column) {
            text.append(row[column]).append(widths[column] - detail::width_of(row[column]), ' ');
        }
        text.append(row.back()).append("\n");
    }
    return text;
}

std::string microseconds(double nanoseconds) {
    return fmt::format("{:.3f}", std::max(0.0, nanoseconds) / 1000);
}

/// One name's time on the host, or on the device.
struct Sum {
    double calls = 0;
    double total_ns = 0;

    void add(std::optional<std::int64_t> nanoseconds) {
        calls += nanoseconds ? 1 : 0;
        total_ns += static_cast<double>(nanoseconds.value_or(0));
    }
    [[nodiscard]] double average_ns() const { return calls > 0 ? total_ns / calls : 0; }
    [[nodiscard]] std::string total() const { return calls > 0 ? microseconds(total_ns) : "-"; }
    [[nodiscard]] std::string average() const {
        return calls > 0 ? microseconds(average_ns()) : "-";
    }
    [[nodiscard]] std::string percent(const Sum& all) const {
        return calls > 0 ? fmt::format("{:.2f}",
                                       all.total_ns > 0
                                           ? std::clamp(100 * total_ns / all.total_ns, 0.0, 100.0)
                                           : 0)
                         : "-";
    }
};

struct Sums {
    Sum host;
    Sum device;

    /// A percentage orders as its own side's total does.
    [[nodiscard]] double key(KernelOrder order) const {
        return std::array{0.0,
                          host.total_ns,
                          host.total_ns,
                          host.average_ns(),
                          device.total_ns,
                          device.total_ns,
                          device.average_ns(),
                          host.calls}
            .at(static_cast<std::size_t>(order));
    }
};

std::string sums_table(const std::vector<Call>& calls, KernelOrder order) {
    std::map<std::string_view, Sums> by_name;
    Sums all;
    std::uint64_t peak_mib = 0;
    for (const Call& call : calls) {
        for (Sums* sums : {&by_name[call.name], &all}) {
            sums->host.add(call.host_ns);
            sums->device.add(call.device_ns);
        }
        peak_mib = std::max(peak_mib, call.peak_mib);
    }
    std::vector<std::pair<std::string_view, Sums>> sorted{by_name.begin(), by_name.end()};
    std::ranges::stable_sort(sorted, std::greater{},
                             [order](const auto& each) { return each.second.key(order); });
    std::vector<Cells> rows{{"Name", "Count", "Host Total(us)", "Host %", "Device Total(us)",
                             "Device %", "Avg Host(us)", "Avg Device(us)"}};
    for (const auto& [name, sums] : sorted) {
        rows.push_back({printable(name), fmt::format("{:.0f}", sums.host.calls), sums.host.total(),
                        sums.host.percent(all.host), sums.device.total(),
                        sums.device.percent(all.device), sums.host.average(),
                        sums.device.average()});
    }
    const double untimed = all.host.calls - all.device.calls;
    return fmt::format("Peak Device Memory Usage: {} MB\n", peak_mib) +
           left_aligned(rows, {40, 10, 18, 10, 20, 10, 16, 18}) +
           (untimed > 0
                ? fmt::format("Calls whose device time is unavailable, and left out: {:.0f}\n",
                              untimed)
                : "");
}

std::string log_table(std::vector<Call> calls, std::uint64_t start_unix_ns) {
    std::ranges::stable_sort(calls, {}, &Call::end_ns);
    std::vector<Cells> rows{
        {"Idx", "Timestamp", "Name", "Device", "Host(us)", "Device(us)", "Peak Mem(MB)"}};
    for (const Call& call : calls) {
        const auto ended = static_cast<std::time_t>(
            (start_unix_ns + static_cast<std::uint64_t>(call.end_ns)) / 1'000'000'000);
        std::tm local{};
        localtime_r(&ended, &local);
        rows.push_back({std::to_string(rows.size() - 1), fmt::format("{:%Y-%m-%d %H:%M:%S}", local),
                        printable(call.name),
                        call.device < 0 ? "cpu" : fmt::format("Device(CUDA, {})", call.device),
                        microseconds(static_cast<double>(call.host_ns)),
                        call.device_ns ? microseconds(static_cast<double>(*call.device_ns)) : "-",
                        std::to_string(call.peak_mib)});
    }
    return left_aligned(rows, {8, 24, 40, 10, 12, 12, 16});
}

/// The sums in some order, or without one, the log.
std::map<int, std::string> texts_by_rank(const Trace& trace, std::optional<KernelOrder> order) {
    const Calls all{trace};
    std::map<int, std::string> texts;
    for (const auto& [rank, tags] : all.ranks) {
        std::string& text = texts[rank];
        text = fmt::format("\n=== {} for Rank {} ===\n",
                           order ? "Profiler Report" : "Kernel Call Log", rank);
        for (const auto& [tag, calls] : tags) {
            text += fmt::format("\nTag: {}\n", printable(tag));
            text += order ? sums_table(calls, *order) : log_table(calls, all.facts.start_unix_ns);
        }
        for (const auto& [count, what] :
             {std::pair{all.facts.losses.ranges, "Ranges dropped at the memory limit"},
              {all.facts.unmatched_ends, "Ends with nothing started"}}) {
            text += count > 0 ? fmt::format("\n{}: {}\n", what, count) : "";
        }
        for (const std::string& caveat : detail::caveats_of(all.facts)) {
            text += fmt::format("\nWarning: {}\n", printable(caveat));
        }
    }
    return texts;
}

std::string joined(const std::map<int, std::string>& texts) {
    std::string all;
    for (const auto& [rank, text] : texts) {
        all += text;
    }
    return all;
}

std::vector<std::filesystem::path> save(const std::map<int, std::string>& texts,
                                        const std::filesystem::path& prefix) {
    std::vector<std::filesystem::path> written;
    for (const auto& [rank, text] : texts) {
        try {
            const std::string path = fmt::format("{}.rank{}", prefix.string(), rank);
            detail::AtomicFile file{path};
            file.write(text);
            file.commit();
            written.emplace_back(path);
        } catch (const std::system_error& error) {
            detail::warn(error.what());
        }
    }
    return written;
}

}  // namespace

std::string kernel_report(const Trace& trace, KernelOrder order) {
    return joined(texts_by_rank(trace, order));
}

std::string kernel_log(const Trace& trace) { return joined(texts_by_rank(trace, std::nullopt)); }

std::vector<std::filesystem::path> save_kernel_report(const Trace& trace,
                                                      const std::filesystem::path& prefix,
                                                      KernelOrder order) {
    return save(texts_by_rank(trace, order), prefix);
}

std::vector<std::filesystem::path> save_kernel_log(const Trace& trace,
                                                   const std::filesystem::path& prefix) {
    return save(texts_by_rank(trace, std::nullopt), prefix);
}

}  // namespace tare
