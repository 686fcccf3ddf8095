#include <cmath>
#include <ranges>
#include <unordered_map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profiler/model/summarize.hpp"
#include "profiler/render/html.hpp"
#include "profiler/report/page/report_page.hpp"

namespace tare::cli {
namespace {

using detail::CallTimeline;
using detail::Frame;
using detail::Histogram;
using detail::Lane;

/// Writes the page's data, and numbers the names in it.
class DataWriter {
public:
    explicit DataWriter(const PageContents& page) : page_{page}, overview_{page.overview} {}

    std::string all() {
        std::string out;
        const auto add = [&](const char* key, const std::string& value) {
            out += fmt::format("{}\"{}\":{}", out.empty() ? "{" : ",\n", key, value);
        };
        const auto each = [this](const auto& items) {
            return script_list(items, [this](const auto& item) { return this->text_of(item); });
        };
        const Summary& summary = page_.run.summary;
        add("top", script_list(summary.rows | std::views::take(most_coloured),
                               [&](const SummaryRow& row) { return name(label_of(row)); }));
        add("rows", table_rows());
        add("isDifference", fmt::to_string(page_.difference != nullptr));
        add("frames", each(page_.frames));
        add("run", fmt::format("[{},{}]", overview_.axis.from_ns(), overview_.axis.to_ns()));
        add("pauses", script_list(page_.run.facts.pauses | std::views::take(most_pauses),
                                  [](const detail::Pause& pause) {
                                      return fmt::format("[{},{}]", pause.from_ns, pause.to_ns);
                                  }));
        add("lanes", each(overview_.lanes));
        add("counters", each(overview_.counters));
        add("calls", each(overview_.names));
        add("names", all_names());
        return out + '}';
    }

private:
    static constexpr std::ptrdiff_t most_coloured = 10;
    static constexpr std::ptrdiff_t most_pauses = 1000;

    static const std::string& label_of(const SummaryRow& row) {
        return row.function.empty() ? row.name : row.function;
    }

    std::string name(std::string_view text) {
        const auto [found, is_new] = indexes_.try_emplace(std::string{text}, names_.size());
        if (is_new) {
            names_.emplace_back(found->first);
        }
        return fmt::to_string(found->second);
    }
    std::string name(detail::NameId id) { return name(page_.run.tree->names()[id]); }

    /// Names are shortened no further than they must be to fit.
    [[nodiscard]] std::string all_names() const {
        constexpr std::size_t most_bytes = 2'500'000;
        for (std::size_t most_characters = 512;; most_characters /= 2) {
            std::string out = "[";
            auto next = names_.begin();
            for (; next != names_.end() && (out.size() <= most_bytes || most_characters <= 2);
                 ++next) {
                out.append(out.size() > 1 ? "," : "").append(script_string(*next, most_characters));
            }
            if (next == names_.end()) {
                return out + ']';
            }
        }
    }

    std::string table_rows() {
        if (page_.difference != nullptr) {
            return script_list(page_.difference->first_pairs(), [&](const detail::RowPair* pair) {
                return fmt::format("[{},0]", name(pair->either().name));
            });
        }
        return script_list(page_.run.summary.rows, [&](const SummaryRow& row) {
            return fmt::format("[{},{}]", name(label_of(row)), row.times().self_ns);
        });
    }

    [[nodiscard]] std::string text_of(const detail::FrameFigures& figures) const {
        std::string out = fmt::format("[{},{:.0f},{:.0f}", std::round(figures.calls * 10) / 10,
                                      figures.self_ns, figures.total_ns);
        if (page_.difference == nullptr) {
            out += fmt::format(",{:.0f}", figures.off_cpu_ns);
            if (const std::optional<Sampling>& sampling = page_.run.facts.sampling) {
                out += fmt::format(",{}", detail::sampling_error(
                                              figures.variance, sampling->unsampled_ns, *sampling));
            }
        }
        return out + ']';
    }

    std::string text_of(const Frame& frame) {
        return fmt::format("[{},{},{},{}{}]",
                           frame.name != 0 ? name(page_.flame.names()[frame.name]) : name("all"),
                           frame.parent, static_cast<int>(frame.kind), text_of(frame.sides[0]),
                           page_.difference != nullptr ? ',' + text_of(frame.sides[1]) : "");
    }

    std::string text_of(const Lane& lane) {
        double in_ranges_ns = 0;
        const std::string columns = script_list(lane.columns, [&](const Lane::Column& column) {
            const auto width_ns = static_cast<double>(lane.axis.end_of(column.index) -
                                                      lane.axis.start_of(column.index));
            const auto thousandths = [&](std::int64_t time_ns) {
                return std::max(1L, std::lround(1000 * static_cast<double>(time_ns) / width_ns));
            };
            std::string out = fmt::format("[{},{}", column.index, thousandths(column.in_ranges_ns));
            for (const auto& [id, self_ns] : column.parts) {
                out += fmt::format(",{},{}", name(id), thousandths(self_ns));
            }
            in_ranges_ns += static_cast<double>(column.in_ranges_ns);
            return out + ']';
        });
        return fmt::format(R"({{"title":{},"isMain":{},"step":{},"inRanges":{:.0f},"columns":{}}})",
                           name(lane.title), lane.is_main, lane.axis.step_ns(), in_ranges_ns,
                           columns);
    }

    std::string text_of(const detail::CounterOverview& counter) {
        std::vector<std::string> columns;
        for (std::size_t index = 0; index < counter.columns.size(); ++index) {
            if (const detail::CounterTotals& own = counter.columns[index]; own.values > 0) {
                columns.push_back(fmt::format("[{},{},{},{}]", index, own.min, own.max, own.last));
            }
        }
        return fmt::format(
            R"({{"title":{},"step":{},"columns":[{}]}})",
            name(counter.rank.empty() ? counter.name
                                      : counter.name + " of " + detail::rank_title(counter.rank)),
            overview_.axis.step_ns(), fmt::join(columns, ","));
    }

    std::string text_of(const CallTimeline& timeline, const detail::SlowCall& call) {
        const auto block_text = [&](const CallTimeline::Block& block) {
            return fmt::format("[{},{},{}{}]", name(block.name), block.start_ns - call.start_ns,
                               block.end_ns - block.start_ns,
                               block.calls > 1
                                   ? fmt::format(",{},{},{:d}", block.calls, block.in_calls_ns,
                                                 block.has_several_names)
                                   : "");
        };
        return fmt::format(
            R"({{"start":{},"length":{},"duration":{},"lacksDeeperCalls":{},"rows":{}}})",
            call.start_ns, call.measured_ns, call.duration_ns, timeline.lacks_deeper_calls(),
            script_list(timeline.rows(),
                        [&](const auto& row) { return script_list(row, block_text); }));
    }

    std::string text_of(const detail::NameOverview& calls) {
        std::vector<std::string> columns;
        for (std::size_t index = 0; const Histogram& column : calls.latency.columns()) {
            if (column.calls > 0) {
                columns.push_back(fmt::format("[{},{},{},{},{}]", index, column.calls,
                                              column.percentile(50), column.percentile(99),
                                              column.max_ns));
            }
            ++index;
        }
        std::vector<std::string> bins;
        const Histogram whole = calls.latency.whole();
        for (std::size_t bin = 0; bin < whole.bins.size(); ++bin) {
            if (whole.bins[bin] > 0) {
                bins.push_back(fmt::format("[{},{},{}]", Histogram::start_of(bin),
                                           Histogram::start_of(bin + 1), whole.bins[bin]));
            }
        }
        std::vector<std::string> slowest;
        slowest.reserve(calls.timelines.size());
        for (const CallTimeline& timeline : calls.timelines) {
            slowest.push_back(text_of(timeline, calls.slowest.calls[slowest.size()]));
        }
        return fmt::format(R"({{"name":{},"step":{},"columns":[{}],"bins":[{}],"slowest":[{}]}})",
                           name(calls.name), calls.latency.axis().step_ns(),
                           fmt::join(columns, ","), fmt::join(bins, ","), fmt::join(slowest, ","));
    }

    const PageContents& page_;
    const detail::Overview& overview_;
    std::unordered_map<std::string, std::size_t> indexes_;
    std::vector<std::string_view> names_;
};

}  // namespace

std::string page_data(const PageContents& page) { return DataWriter{page}.all(); }

}  // namespace tare::cli
