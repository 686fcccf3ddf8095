#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/model/text_ids.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// The size limit of another tool's trace. tare reads whatever it can write.
inline constexpr std::size_t max_trace_bytes = std::size_t{4} << 30;

/// One thread's spans.
struct Track {
    ThreadInfo thread;
    std::vector<Span> spans{};
    std::vector<Flow> flows{};
    std::vector<Span> viewer_events{};
    std::optional<CallTotals> totals{};
};

/// A span whose depth is for nest() to work out.
inline constexpr std::uint32_t unknown_depth = ~std::uint32_t{0};

/// Sorts `spans` and sets their depths. Returns the spans that partly overlap another, and so
/// cannot nest. In tare's own traces, times are exact and spans that start together are in order.
std::vector<Span> nest(std::vector<Span>& spans, bool is_ours);

/// A trace that was read from a file or put together, and is held whole.
struct LoadedTrace final : TraceSource {
    TraceFacts known;
    std::vector<Track> tracks;
    std::vector<std::pair<Span, std::size_t>> async_spans;  ///< With the index of a track.
    /// The names of spans and of flows.
    TextIds texts;
    std::map<std::string, std::uint64_t> skipped_kinds;

    std::string_view keep(std::string_view text) { return texts[texts.id_of(text)]; }
    void give_name(Span& span, std::string_view name) {
        span.name_id = texts.id_of(name);
        span.name = texts[span.name_id];
    }
    /// Counts events of a kind that tare does not read.
    void skip(const std::string& kind, std::uint64_t count = 1) {
        known.skipped_events += count;
        skipped_kinds[kind] += count;
    }
    /// If any events were skipped, adds a warning: `opening`, then each kind with its count.
    void name_skipped_kinds(std::string_view opening);
    /// Nests every track, and makes times count from `origin_ns`.
    void arrange(bool is_ours, std::int64_t origin_ns);

    [[nodiscard]] const TraceFacts& facts() const noexcept override { return known; }
    TraceFacts visit(TraceVisitor& visitor) const override;
};

}  // namespace tare::detail
