#pragma once

#include <deque>
#include <string>
#include <unordered_set>
#include <vector>

#include "profiler/trace/source.hpp"

namespace tare::detail {

/// One thread's spans.
struct Track {
    ThreadInfo thread;
    std::vector<Span> spans{};
    std::vector<Flow> flows{};
};

/// A span whose depth is for nest() to work out.
inline constexpr std::uint32_t unknown_depth = ~std::uint32_t{0};

/// Sorts `spans` and gives each its depth. Those that overlap another in part cannot nest there,
/// and are returned. In our own traces, times are exact and spans that start together are in order.
std::vector<Span> nest(std::vector<Span>& spans, bool is_ours);

/// A trace that was read from a file or put together, and is held whole.
struct LoadedTrace final : TraceSource {
    TraceFacts known;
    std::vector<Track> tracks;
    std::vector<std::pair<Span, std::size_t>> async_spans;  ///< With the index of a track.
    // What the spans point to.
    std::unordered_set<std::string> names;
    std::deque<std::vector<InputText>> input_lists;
    std::deque<Extras> all_extras;

    std::string_view keep(std::string text) { return *names.insert(std::move(text)).first; }
    /// Nests every track, and makes times count from `origin_ns`.
    void arrange(bool is_ours, std::int64_t origin_ns);

    [[nodiscard]] TraceFacts facts() const override { return known; }
    [[nodiscard]] std::uint64_t dropped_ranges() const noexcept override {
        return known.losses.ranges;
    }
    void visit(TraceVisitor& visitor) const override;
    [[nodiscard]] std::vector<InputText> inputs(const Span& span) const override {
        return *static_cast<const std::vector<InputText>*>(span.inputs);
    }
    [[nodiscard]] Extras extras(const Span& span) const override {
        return *static_cast<const Extras*>(span.note);
    }
};

}  // namespace tare::detail
