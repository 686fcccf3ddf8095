#include "profiler/analysis/chrome_reader.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <unordered_map>

#include <fmt/format.h>

#include "profiler/analysis/chrome_arguments.hpp"
#include "profiler/formats/trace_format.hpp"

namespace tare::detail {
namespace {

class ChromeReader {
public:
    void add(const Json& event) {
        const std::string phase = text_of(at(event, "ph"));
        const bool has_time = at(event, "ts").is_number();
        const Json& length = at(event, "dur");
        if (phase == "M") {
            add_metadata(event);
        } else if (has_time && phase == "X" && length.is_number() && length >= 0) {
            add_span(event).end_ns += length.get<std::int64_t>();
        } else if (has_time && (phase == "i" || phase == "I" || phase == "R" || phase == "n")) {
            add_span(event).is_mark = true;
        } else if (has_time && (phase == "B" || phase == "E")) {
            const std::size_t track = track_of(event);
            edges_[track].push_back({span_from(event, track), track, phase == "B"});
        } else if (has_time && (phase == "b" || phase == "e")) {
            const std::size_t track = track_of(event);
            const bool is_global = !at(at(event, "id2"), "global").is_null();
            const Json id{is_global ? Json{} : at(event, "pid"), at(event, "cat"), at(event, "id"),
                          at(event, "id2")};
            async_edges_[id.dump()].push_back({span_from(event, track), track, phase == "b"});
        } else if (has_time && (phase == "s" || phase == "t" || phase == "f")) {
            add_flow(event, phase[0]);
        } else {
            ++trace_->known.skipped_events;
        }
    }

    std::shared_ptr<const LoadedTrace> finish(const Json& header) && {
        const bool is_ours = read_facts(facts_.is_null() ? at(header, "otherData") : facts_);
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
        if (trace_->known.skipped_events > 0 && first_ns_ > last_ns_) {
            throw std::runtime_error{
                fmt::format("none of its {} events is a range or a mark of a Chrome trace",
                            trace_->known.skipped_events)};
        }
        arrange(is_ours, header);
        return trace_;
    }

private:
    struct Edge {
        Span span;
        std::size_t track;
        bool begins;
        bool has_ended = false;
    };

    /// A number stays itself. Any other id gets a number from far above those that systems give
    /// out.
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
        }
    }

    static void note_device(ThreadInfo& lane, const Json& arguments) {
        if (const Json& device = at(arguments, "device"); device.is_number_unsigned()) {
            lane.device = device.get<int>();
        }
    }

    void add_flow(const Json& event, char phase) {
        const Json& id = at(event, "id");
        const bool is_local = !at(at(event, "id2"), "local").is_null();
        constexpr std::uint64_t first_made_up = std::uint64_t{1} << 52U;
        const std::uint64_t number =
            id.is_number_unsigned()
                ? id.get<std::uint64_t>()
                : first_made_up +
                      number_of(Json{id, at(event, "id2"), is_local ? at(event, "pid") : Json{}});
        trace_->tracks[track_of(event)].flows.push_back(
            {phase, at(event, "bp") == "e", trace_->keep(text_of(at(event, "cat"))),
             trace_->keep(text_of(at(event, "name"))), number,
             at(event, "ts").get<std::int64_t>()});
    }

    Span span_from(const Json& event, std::size_t track) {
        Span span;
        std::string name = text_of(at(event, "name"));
        // PyTorch repeats a range's name on the lane of the GPU that ran its kernels.
        name +=
            at(event, "cat") == "gpu_user_annotation" && !name.ends_with(" (GPU)") ? " (GPU)" : "";
        span.name = trace_->keep(std::move(name));
        span.start_ns = span.end_ns = at(event, "ts").get<std::int64_t>();
        ThreadInfo& thread = trace_->tracks[track].thread;
        read_arguments(event, thread.number, span, *trace_);
        if (at(event, "cat") == kernel_category) {
            note_device(thread, at(event, "args"));
        }
        first_ns_ = std::min(first_ns_, span.start_ns);
        last_ns_ = std::max(last_ns_, span.start_ns);
        return span;
    }

    Span& add_span(const Json& event) {
        const std::size_t track = track_of(event);
        return trace_->tracks[track].spans.emplace_back(span_from(event, track));
    }

    /// Returns the beginnings, each with its end filled in.
    std::vector<Edge> pair_up(std::vector<Edge> edges) {
        std::ranges::stable_sort(edges, {}, [](const Edge& edge) { return edge.span.start_ns; });
        // An end closes the innermost open range of its name, or failing that, of any name.
        std::vector<Edge*> open;
        std::unordered_map<std::string_view, std::vector<Edge*>> open_by_name;
        const auto innermost = [](std::vector<Edge*>& stack) {
            while (!stack.empty() && stack.back()->has_ended) {
                stack.pop_back();
            }
            return stack.empty() ? nullptr : stack.back();
        };
        for (Edge& edge : edges) {
            std::vector<Edge*>& namesakes = open_by_name[edge.span.name];
            if (edge.begins) {
                open.push_back(&edge);
                namesakes.push_back(&edge);
                continue;
            }
            Edge* const named = edge.span.name.empty() ? nullptr : innermost(namesakes);
            if (Edge* const begun = named != nullptr ? named : innermost(open)) {
                begun->span.end_ns = edge.span.start_ns;
                begun->has_ended = true;
                add_end_arguments(begun->span, edge.span, *trace_);
            } else {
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

    bool read_facts(const Json& data) {
        const Json& format = at(data, "tare_format");
        if (format.is_null()) {
            return false;
        }
        if (format != chrome_format_version &&
            text_of(format) != std::to_string(chrome_format_version)) {
            throw std::runtime_error{fmt::format(
                "this trace has format {}, and this tare reads format {}. Use a newer tare",
                text_of(format), chrome_format_version)};
        }
        TraceFacts& facts = trace_->known;
        facts.start_unix_ns = count_of(at(data, "start_unix_ns"));
        facts.duration_ns = static_cast<std::int64_t>(count_of(at(data, "duration_ns")));
        facts.losses = {count_of(at(data, "dropped_ranges")), count_of(at(data, "dropped_marks")),
                        count_of(at(data, "dropped_inputs"))};
        facts.unmatched_ends = count_of(at(data, "unmatched_ends"));
        facts.clock = text_of(at(data, "clock"));
        facts.clock_fallback = text_of(at(data, "clock_fallback"));
        if (const Json& cost = at(data, "range_cost_ns"); cost.is_number() && cost >= 0) {
            facts.range_cost_ns = cost.get<double>();
        }
        return true;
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
    Json facts_;  ///< If an event holds them.
    std::map<std::uint32_t, std::pair<std::string, std::string>> processes_;  ///< Name and rank.
    std::map<std::string, std::uint32_t> ids_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> tracks_;
    std::map<std::size_t, std::vector<Edge>> edges_;
    std::map<std::string, std::vector<Edge>> async_edges_;
    std::int64_t first_ns_ = std::numeric_limits<std::int64_t>::max();
    std::int64_t last_ns_ = std::numeric_limits<std::int64_t>::min();
};

}  // namespace

std::shared_ptr<const LoadedTrace> read_chrome_trace(const std::filesystem::path& path) {
    ChromeReader reader;
    const Json header = parse_chrome_events(path, [&](const Json& event) { reader.add(event); });
    return std::move(reader).finish(header);
}

}  // namespace tare::detail
