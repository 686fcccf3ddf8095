#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <stdexcept>

#include <fmt/format.h>

#include "profiler/analysis/chrome/chrome_arguments.hpp"
#include "profiler/analysis/launches.hpp"
#include "profiler/analysis/readers.hpp"
#include "profiler/formats/writers.hpp"
#include "profiler/model/viewer_events.hpp"

namespace tare::detail {
namespace {

bool is_local(const Json& event) { return !at(at(event, "id2"), "local").is_null(); }

class ChromeReader final : public ChromeEventSink {
public:
    void add(const PlainRange& range) override {
        if (range.category != "user_annotation") {
            add(Json{{"ph", "X"},
                     {"name", range.name},
                     {"cat", range.category},
                     {"pid", range.process},
                     {"tid", range.thread},
                     {"ts", range.start_ns},
                     {"dur", range.length_ns},
                     {overhead_key, range.overhead_ns}});
            return;
        }
        if (const std::pair ids{range.process, range.thread}; ids != latest_ids_) {
            latest_ids_ = ids;
            latest_track_ = track_of({{"pid", range.process}, {"tid", range.thread}});
        }
        std::vector<Span>& spans = trace_->tracks[latest_track_].spans;
        // Reserve generously: untouched capacity takes no memory, and each reallocation faults it
        // all in.
        if (spans.size() == spans.capacity() && spans.size() >= 16'384) {
            spans.reserve((spans.size() < 1U << 20U ? 8 : 2) * spans.size());
        }
        Span& span = spans.emplace_back(unknown_depth);
        trace_->give_name(span, range.name);
        span.start_ns = range.start_ns;
        span.end_ns = range.start_ns + range.length_ns;
        span.overhead_ns = range.overhead_ns;
        first_ns_ = std::min(first_ns_, span.start_ns);
    }

    void add(const Json& event) override {
        const std::string phase = text_of(at(event, "ph"));
        const bool has_time = at(event, "ts").is_number();
        const Json& length = at(event, "dur");
        if (phase == "M") {
            add_metadata(event);
        } else if (has_time && phase == "X" && length.is_number() && length >= 0) {
            if (is_for_viewers_alone(event)) {
                add_viewer_event(event);
            } else {
                add_span(event).end_ns += length.get<std::int64_t>();
            }
        } else if (has_time && (phase == "i" || phase == "I" || phase == "R" || phase == "n")) {
            add_instant(event);
        } else if (has_time && phase == "C") {
            add_counter(event);
        } else if (has_time && (phase == "B" || phase == "E")) {
            const std::size_t track = track_of(event);
            edges_[track].push_back({span_from(event, track), track, phase == "B"});
        } else if (has_time && (phase == "b" || phase == "e")) {
            const std::size_t track = track_of(event);
            // As in Perfetto, an id holds in the whole file unless it says that it is local.
            const Json id{is_local(event) ? at(event, "pid") : Json{}, at(event, "cat"),
                          at(event, "id"), at(event, "id2"), at(event, "scope")};
            async_edges_[id.dump()].push_back({span_from(event, track), track, phase == "b"});
        } else if (has_time && (phase == "s" || phase == "t" || phase == "f")) {
            add_flow(event, phase[0]);
        } else if (has_time && phase.size() == 1 && phase != "X") {
            add_viewer_event(event);
            trace_->skip("phase " + phase);
        } else if (event != Json::object()) {  // JAX closes its list with an empty one.
            ++trace_->known.skipped_events;
        }
    }

    std::shared_ptr<const LoadedTrace> finish(ChromeFile file) && {
        const Json& header = file.header;
        trace_->known.warnings = std::move(file.warnings);
        const bool is_ours =
            read_facts(facts_.is_null() ? at(header, "otherData") : facts_, trace_->known);
        restore_begin_order();
        for (const Track& track : trace_->tracks) {
            for (const Span& span : track.spans) {
                last_ns_ = std::max(last_ns_, span.end_ns);
            }
        }
        for (auto& [track, edges] : edges_) {
            for (const Edge& edge : pair_up(std::move(edges))) {
                trace_->tracks[edge.track].spans.push_back(edge.span);
            }
        }
        for (auto& [id, edges] : async_edges_) {
            for (const Edge& edge : pair_up(std::move(edges))) {
                trace_->async_spans.emplace_back(edge.span, edge.track);
            }
        }
        if (trace_->known.skipped_events > 0 && !has_spans()) {
            throw std::runtime_error{
                fmt::format("none of its {} events is a range or a mark of a Chrome trace",
                            trace_->known.skipped_events)};
        }
        arrange(is_ours, header);
        charge_ranges_by_correlation(*trace_);
        trace_->name_skipped_kinds(
            "events that are in no summary, because tare does not read their kind, but that a "
            "merge keeps");
        return trace_;
    }

private:
    struct Edge {
        Span span;
        std::size_t track;
        bool begins;
        bool has_ended = false;
    };

    void add_instant(const Json& event) {
        if (at(event, "cat") == function_sample_category) {
            add_function_sample(event);
        } else {
            add_span(event).is_mark = true;
        }
    }

    [[nodiscard]] bool has_spans() const {
        const auto is_counter = [](const Span& event) { return event.details->phase == "C"; };
        return !edges_.empty() || !async_edges_.empty() ||
               std::ranges::any_of(trace_->tracks, [&](const Track& track) {
                   return !track.spans.empty() || track.totals ||
                          std::ranges::any_of(track.viewer_events, is_counter);
               });
    }

    /// A numeric id is kept. Any other id gets a number far above real process and thread ids.
    std::uint32_t number_of(const Json& id) {
        constexpr std::uint32_t first_made_up = 2'000'000'000;
        if (id.is_number_unsigned() && id.get<std::uint64_t>() < first_made_up) {
            return id.get<std::uint32_t>();
        }
        return first_made_up +
               ids_.try_emplace(id.dump(), static_cast<std::uint32_t>(ids_.size())).first->second;
    }

    std::size_t track_of(const Json& event) {
        const Json& thread = at(event, "tid");
        const std::pair key{number_of(at(event, "pid")), thread.is_null() ? 0 : number_of(thread)};
        const auto [found, is_new] = tracks_.try_emplace(key, trace_->tracks.size());
        if (is_new) {
            trace_->tracks.push_back(
                {{key.first, key.second, thread.is_string() ? text_of(thread) : ""}, {}});
            if (const Json& process = at(event, "pid"); process.is_string()) {
                processes_.try_emplace(key.first, text_of(process), "");
            }
        }
        return found->second;
    }

    void add_metadata(const Json& event) {
        const Json& key = at(event, "name");
        const Json& arguments = at(event, "args");
        if (key == "thread_name") {
            ThreadInfo& thread = trace_->tracks[track_of(event)].thread;
            thread.name = text_of(at(arguments, "name"));
            note_device(thread, arguments);
            thread.repeats_host = at(arguments, "repeats_host") == true;
        } else if (key == "process_name") {
            processes_[number_of(at(event, "pid"))] = {text_of(at(arguments, "name")),
                                                       text_of(at(arguments, "rank"))};
        } else if (key == "otherData") {
            facts_ = arguments;
        } else if (key == call_totals_name) {
            Track& track = trace_->tracks[track_of(event)];
            track.totals = call_totals_from(arguments);
            track.thread.has_totals = true;
        } else {
            add_viewer_event(event);
        }
    }

    static void note_device(ThreadInfo& lane, const Json& arguments) {
        if (const Json& device = at(arguments, "device"); device.is_number_unsigned()) {
            lane.device = device.get<int>();
        }
    }

    void add_flow(const Json& event, char phase) {
        const Json& id = at(event, "id");
        constexpr std::uint64_t first_made_up = std::uint64_t{1} << 52U;
        const std::uint64_t number =
            id.is_number_unsigned()
                ? id.get<std::uint64_t>()
                : first_made_up + number_of(Json{id, at(event, "id2"),
                                                 is_local(event) ? at(event, "pid") : Json{}});
        trace_->tracks[track_of(event)].flows.push_back(
            {phase, at(event, "bp") == "e", trace_->keep(text_of(at(event, "cat"))),
             trace_->keep(text_of(at(event, "name"))), number,
             at(event, "ts").get<std::int64_t>()});
    }

    /// A counter event with more than a name and a `value` is kept whole, for the summary to split.
    void add_counter(const Json& event) {
        const Json& value = at(at(event, "args"), "value");
        Span whole;
        keep_uninterpreted(event, whole);
        const Details& details = *whole.details;
        if (std::ranges::none_of(details.arguments, [](const Argument& each) {
                return series_value(each).has_value();
            })) {
            ++trace_->known.skipped_events;
        } else if (value.is_number() && details.arguments.size() == 1 && details.members.empty() &&
                   details.category.empty()) {
            Span& mark = add_span(event);
            mark.details = nullptr;
            mark.is_mark = mark.is_counter = true;
            mark.value = value.get<double>();
        } else {
            add_viewer_event(event);
        }
    }

    void add_function_sample(const Json& event) {
        Span& sample = add_span(event);
        trace_->give_name(sample, text_of(at(at(event, "args"), "stack")));
        sample.details = nullptr;
        sample.is_mark = sample.is_function_sample = trace_->known.has_function_samples = true;
        sample.value = static_cast<double>(nanoseconds_of(at(at(event, "args"), "cpu_ns")));
    }

    void add_viewer_event(const Json& event) {
        Span& span = trace_->tracks[track_of(event)].viewer_events.emplace_back();
        trace_->give_name(span, text_of(at(event, "name")));
        keep_uninterpreted(event, span);
        const Json& length = at(event, "dur");
        span.is_mark = is_metadata(span) || !length.is_number() || length < 0;
        if (!is_metadata(span)) {
            span.start_ns = at(event, "ts").get<std::int64_t>();
            span.end_ns = span.start_ns + (span.is_mark ? 0 : length.get<std::int64_t>());
            first_ns_ = std::min(first_ns_, span.start_ns);
            last_ns_ = std::max(last_ns_, span.end_ns);
        }
    }

    Span span_from(const Json& event, std::size_t track) {
        Span span;
        std::string name = text_of(at(event, "name"));
        // PyTorch repeats a range's name on the lane of the GPU that ran its kernels.
        name +=
            at(event, "cat") == "gpu_user_annotation" && !name.ends_with(" (GPU)") ? " (GPU)" : "";
        trace_->give_name(span, name);
        span.start_ns = span.end_ns = at(event, "ts").get<std::int64_t>();
        ThreadInfo& thread = trace_->tracks[track].thread;
        read_arguments(event, thread.number, span);
        if (device_work_in(text_of(at(event, "cat")))) {
            note_device(thread, at(event, "args"));
        }
        first_ns_ = std::min(first_ns_, span.start_ns);
        last_ns_ = std::max(last_ns_, span.start_ns);
        return span;
    }

    Span& add_span(const Json& event) {
        const std::size_t track = track_of(event);
        if (const Json& order = at(at(event, "args"), "begin_order"); order.is_number_unsigned()) {
            return late_[track]
                .emplace(order.get<std::uint64_t>(), span_from(event, track))
                ->second;
        }
        return trace_->tracks[track].spans.emplace_back(span_from(event, track));
    }

    /// Puts the ranges that were written after those inside them back where they began.
    void restore_begin_order() {
        for (const auto& [track, late] : late_) {
            std::vector<Span>& spans = trace_->tracks[track].spans;
            std::size_t unmoved = spans.size();
            std::size_t free = unmoved + late.size();
            spans.resize(free);
            for (const auto& [order, span] : std::views::reverse(late)) {
                while (unmoved > 0 && free - 1 > order) {
                    spans[--free] = std::move(spans[--unmoved]);
                }
                spans[--free] = span;
            }
        }
    }

    /// Returns the beginnings, each with its end filled in.
    std::vector<Edge> pair_up(std::vector<Edge> edges) {
        std::ranges::stable_sort(edges, {}, [](const Edge& edge) { return edge.span.start_ns; });
        // An end closes the innermost open range of its name in its process. Failing that, it takes
        // any name in its process, and then any process.
        std::vector<Edge*> open;
        // The empty name lists all of a process's open ranges.
        std::map<std::pair<std::uint32_t, std::string_view>, std::vector<Edge*>> open_in_process;
        const auto innermost = [](std::vector<Edge*>& stack) {
            while (!stack.empty() && stack.back()->has_ended) {
                stack.pop_back();
            }
            return stack.empty() ? nullptr : stack.back();
        };
        for (Edge& edge : edges) {
            const std::uint32_t process = trace_->tracks[edge.track].thread.process;
            const std::array stacks{&open_in_process[{process, edge.span.name}],
                                    &open_in_process[{process, ""}], &open};
            Edge* begun = nullptr;
            for (std::vector<Edge*>* const stack : stacks) {
                if (edge.begins) {
                    stack->push_back(&edge);
                } else if (begun == nullptr) {
                    begun = innermost(*stack);
                }
            }
            if (begun != nullptr) {
                begun->span.end_ns = edge.span.start_ns;
                begun->has_ended = true;
                add_end_arguments(begun->span, edge.span);
            } else if (!edge.begins) {
                ++trace_->known.unmatched_ends;
            }
        }
        for (Edge* edge : open) {
            if (!edge->has_ended) {
                edge->span.end_ns = last_ns_;
                edge->span.unfinished = true;
            }
        }
        std::erase_if(edges, [](const Edge& edge) { return !edge.begins; });
        return edges;
    }

    /// Makes times count from the start, and nests each track.
    void arrange(bool is_ours, const Json& header) {
        const std::int64_t origin = is_ours ? std::min<std::int64_t>(0, first_ns_) : first_ns_;
        if (first_ns_ <= last_ns_ && __builtin_sub_overflow(last_ns_, origin, &last_ns_)) {
            throw std::runtime_error{"its times lie centuries apart. Are they in microseconds?"};
        }
        trace_->known.duration_ns = std::max(trace_->known.duration_ns, last_ns_);
        if (!is_ours && first_ns_ != std::numeric_limits<std::int64_t>::max()) {
            // PyTorch's times count from a base. Without one they may be Unix times themselves.
            trace_->known.start_unix_ns =
                count_of(at(header, "baseTimeNanoseconds")) +
                static_cast<std::uint64_t>(std::max<std::int64_t>(0, origin));
        }
        const std::string file_rank = text_of(at(at(header, "distributedInfo"), "rank"));
        for (Track& track : trace_->tracks) {
            std::tie(track.thread.process_name, track.thread.rank) =
                processes_[track.thread.process];
            track.thread.rank = track.thread.rank.empty() ? file_rank : track.thread.rank;
        }
        trace_->arrange(is_ours,
                        first_ns_ != std::numeric_limits<std::int64_t>::max() ? origin : 0);
    }

    std::shared_ptr<LoadedTrace> trace_ = std::make_shared<LoadedTrace>();
    /// The process and thread of the latest plain range, and their track.
    std::optional<std::pair<std::uint64_t, std::uint64_t>> latest_ids_;
    std::size_t latest_track_ = 0;
    Json facts_;  ///< If an event holds them.
    std::map<std::uint32_t, std::pair<std::string, std::string>> processes_;  ///< Name and rank.
    std::map<std::string, std::uint32_t> ids_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> tracks_;
    std::map<std::size_t, std::multimap<std::uint64_t, Span>> late_;  ///< By track and begin_order.
    std::map<std::size_t, std::vector<Edge>> edges_;
    std::map<std::string, std::vector<Edge>> async_edges_;
    std::int64_t first_ns_ = std::numeric_limits<std::int64_t>::max();
    std::int64_t last_ns_ = std::numeric_limits<std::int64_t>::min();
};

}  // namespace

std::shared_ptr<const LoadedTrace> read_chrome_trace(const std::filesystem::path& path) {
    ChromeReader reader;
    ChromeFile file = parse_chrome_events(path, reader);
    return std::move(reader).finish(std::move(file));
}

}  // namespace tare::detail
