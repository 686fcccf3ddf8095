#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <string>
#include <unordered_set>

#include <fmt/format.h>

#include "profiler/base/json_text.hpp"
#include "profiler/base/plain_text.hpp"
#include "profiler/formats/begin_order.hpp"
#include "profiler/formats/chrome_text.hpp"
#include "profiler/formats/writers.hpp"
#include "profiler/model/function_stack.hpp"

namespace tare::detail {
namespace {

/// All of an event up to its times. Each event has the comma before it, which the first loses.
std::string event_start(std::string_view phase, std::string_view category, std::string_view name,
                        std::string_view lane) {
    std::string text = ",\n{\"ph\":";
    text += phase;
    if (!category.empty()) {
        append_json_string(text.append(R"(,"cat":)"), category);
    }
    append_json_string(text.append(R"(,"name":)"), name);
    return text.append(lane);
}

std::string metadata_start(std::string_view key, std::string_view name, std::string_view lane) {
    std::string text = event_start(R"("M")", "", key, lane);
    append_json_string(text.append(R"(,"args":{"name":)"), name);
    return text;
}

std::string lane_of(const ThreadInfo& thread) {
    return fmt::format(R"(,"pid":{},"tid":{})", thread.process, thread.number);
}

constexpr std::string_view range_category = "user_annotation";

std::string_view category_of(const Span& span, std::string_view otherwise) {
    return span.details != nullptr && !span.details->category.empty() ? span.details->category
                                                                      : otherwise;
}

void append_times(std::string& text, const Span& span) {
    append_time(text, R"(,"ts":)", span.start_ns);
    if (!span.is_mark) {
        append_time(text, R"(,"dur":)", span.end_ns - span.start_ns);
    }
}

class ChromeWriter final : public TraceVisitor {
public:
    ChromeWriter(const TraceFacts& facts, const Sink& sink) : sink_{sink} {
        for (const NameUse& use : facts.call_sites) {
            unwritten_names_.insert(use.name);
        }
        sink_(R"({"traceEvents":[)");
    }
    ChromeWriter(const ChromeWriter&) = delete;
    ChromeWriter& operator=(const ChromeWriter&) = delete;

    void thread(const ThreadInfo& thread) override {
        lane_ = lane_of(thread);
        ++threads_;
        spans_ = 0;
        if ((!thread.rank.empty() || !thread.process_name.empty()) &&
            named_processes_.insert(thread.process).second) {
            std::string text = metadata_start(
                "process_name",
                thread.process_name.empty() ? rank_title(thread.rank) : thread.process_name, lane_);
            if (!thread.rank.empty()) {
                append_json_string(text.append(R"(,"rank":)"), thread.rank);
            }
            add(text + "}}");
        }
        if (!thread.name.empty() || thread.device) {
            std::string text = metadata_start("thread_name", thread.name, lane_);
            if (thread.device) {
                text += fmt::format(R"(,"device":{}{})", *thread.device,
                                    thread.repeats_host ? R"(,"repeats_host":true)" : "");
            }
            add(text + "}}");
        }
    }

    void begin(const Span& /*range*/) override {
        open_.push_back({queue_.add(Write{*this}), spans_++});
    }

    void end(const Span& range) override {
        const Open open = open_.back();
        open_.pop_back();
        BeginOrder::Place* const place = queue_.find(open.place);
        if (place == nullptr) {
            add(span_text(range, open.order));
            return;
        }
        constexpr std::size_t longest_plain_name = 256;
        if (range.has_only_name_and_times() && range.end_ns > range.start_ns &&
            range.name.size() <= longest_plain_name) {
            place->name = range.name;
            place->start_ns = range.start_ns;
            place->end_ns = range.end_ns;
            place->overhead_ns = range.overhead_ns;
        } else {
            place->text = span_text(range);
        }
        place->is_whole = true;
        queue_.write_whole_ones(Write{*this});
    }

    void mark(const Span& mark) override {
        ++spans_;
        add(mark.is_counter           ? counter_text(mark)
            : mark.is_function_sample ? sample_text(mark)
                                      : span_text(mark));
    }

    void flow(const Flow& flow) override {
        std::string text = event_start(
            fmt::format(R"("{}"{})", flow.phase, flow.binds_to_enclosing ? R"(,"bp":"e")" : ""),
            flow.category, flow.name, lane_);
        append_time(text, R"(,"ts":)", flow.at_ns);
        add(text + fmt::format(R"(,"id":{}}})", flow.id));
    }

    void viewer_event(const Span& event) override {
        std::string phase;
        append_json_string(phase, event.details->phase);
        std::string text = event_start(phase, event.details->category, event.name, lane_);
        append_times(text, event);
        append_arguments(text, event, "");
        add(text + '}');
    }

    void async_span(const Span& span, const ThreadInfo& began_on) override {
        add(async_text(span, lane_of(began_on)));
    }

    void call_totals(const CallTotals& totals, const ThreadInfo& thread) override {
        for (const PathTotals& path : totals.paths) {
            unwritten_names_.erase(path.name);
        }
        std::string text = event_start(R"("M")", "", call_totals_name, lane_of(thread));
        append_call_totals(text.append(R"(,"args":)"), totals);
        add(text + '}');
    }

    void finish(TraceFacts facts) {
        hand_over();
        std::erase_if(facts.call_sites,
                      [&](const NameUse& use) { return unwritten_names_.contains(use.name); });
        out_ = "\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":";
        append_facts(out_, facts, unfinished_);
        sink_(out_.append("}\n"));
    }

private:
    struct Open {
        std::uint64_t place;
        std::uint64_t order;  ///< How many of the thread's ranges and marks began before it.
    };

    /// All that comes before the times of a plain range.
    struct Opening {
        std::string_view name;
        std::uint64_t thread = 0;
        std::string text;
    };

    struct Write {
        ChromeWriter& writer;

        void operator()(const BeginOrder::Place& place) const { writer.write(place); }
    };

    void add(std::string text) {
        BeginOrder::Place& place = *queue_.find(queue_.add(Write{*this}));
        place.text = std::move(text);
        place.is_whole = true;
        queue_.write_whole_ones(Write{*this});
    }

    void write(const BeginOrder::Place& place) {
        if (out_.size() >= piece_bytes) {
            hand_over();
        }
        if (!place.text.empty()) {
            out_ += place.text;
            return;
        }
        // Most ranges have few names, so the opening of each recent one is kept, by its address.
        const auto address = reinterpret_cast<std::uintptr_t>(place.name.data());
        Opening& opening = openings_[(address ^ address >> 8U) % openings_.size()];
        if (opening.thread != threads_ || opening.name != place.name) {
            unwritten_names_.erase(place.name);
            opening = {place.name, threads_,
                       event_start(R"("X")", range_category, place.name, lane_) + R"(,"ts":)"};
        }
        std::array<char, 96> times;
        char* end = std::ranges::copy(std::string_view{R"(,"dur":)"},
                                      write_time(times.data(), place.start_ns))
                        .out;
        end = write_time(end, place.end_ns - place.start_ns);
        if (place.overhead_ns > 0) {
            end = std::ranges::copy(overhead_opening, end).out;
            end = std::to_chars(end, end + most_time_bytes, place.overhead_ns).ptr;
        }
        *end++ = '}';
        out_.append(opening.text)
            .append(times.data(), static_cast<std::size_t>(end - times.data()));
    }

    void hand_over() {
        sink_(std::string_view{out_}.substr(has_written_event_ || out_.empty() ? 0 : 1));
        has_written_event_ = has_written_event_ || !out_.empty();
        out_.clear();
    }

    std::string counter_text(const Span& mark) {
        unwritten_names_.erase(mark.name);
        std::string text = event_start(R"("C")", "", mark.name, lane_);
        append_time(text, R"(,"ts":)", mark.start_ns);
        return text + fmt::format(R"(,"args":{{"value":{}}}}})", mark.value);
    }

    [[nodiscard]] std::string sample_text(const Span& sample) const {
        std::string text = event_start(R"("i","s":"t")", function_sample_category,
                                       innermost_function(sample.name), lane_);
        append_times(text, sample);
        append_json_string(text.append(R"(,"args":{"stack":)"), sample.name);
        return text +
               fmt::format(R"(,"cpu_ns":{},"depth":{}}}}})", sampled_ns(sample), sample.depth);
    }

    /// `order` is given for a range that is written after those inside it.
    std::string span_text(const Span& span, std::optional<std::uint64_t> order = {}) {
        if (span.ended_early) {
            return async_text(span, lane_);
        }
        const bool has_scope =
            span.details != nullptr && find_argument(span.details->members, "s") != nullptr;
        const std::string_view mark_phase = has_scope ? R"("i")" : R"("i","s":"t")";
        std::string text = event_start(span.is_mark ? mark_phase : R"("X")",
                                       category_of(span, range_category), span.name, lane_);
        append_times(text, span);
        // Viewers draw the part of a slice that lies beyond its thread's CPU time in a lighter
        // shade.
        if (const std::int64_t off_cpu_ns = span.off_cpu_ns(); off_cpu_ns > 0) {
            append_time(text, R"(,"tdur":)",
                        std::max<std::int64_t>(0, span.end_ns - span.start_ns - off_cpu_ns));
        }
        // Times alone cannot place a range of no length.
        std::string place =
            span.end_ns == span.start_ns ? fmt::format(R"(,"depth":{})", span.depth) : "";
        place += order ? fmt::format(R"(,"begin_order":{})", *order) : "";
        append_arguments(text, span, place);
        return text += '}';
    }

    std::string async_text(const Span& span, std::string_view lane) {
        const std::string_view category = category_of(span, "async");
        // Perfetto would show a span with a plain `id` outside its process.
        const std::string id = fmt::format(R"(,"id2":{{"local":"{:#x}"}})", ++async_spans_);
        std::string text = event_start(R"("b")", category, span.name, lane);
        append_time(text, R"(,"ts":)", span.start_ns);
        append_arguments(text.append(id), span, "");
        text.append("}").append(event_start(R"("e")", category, span.name, lane));
        append_time(text, R"(,"ts":)", span.end_ns);
        return text.append(id).append("}");
    }

    void append_arguments(std::string& text, const Span& span, std::string_view more) {
        unwritten_names_.erase(span.name);
        if (span.overhead_ns > 0) {
            text.append(overhead_opening).append(std::to_string(span.overhead_ns));
        }
        if (span.details != nullptr) {
            append_members(text, span.details->members);
        }
        const std::size_t before = text.size();
        if (span.link.number >= 0) {
            // As in PyTorch's traces, only a backward node names a forward thread.
            fmt::format_to(std::back_inserter(text), R"(,"Sequence number":{},"Fwd thread id":{})",
                           span.link.number, span.is_backward ? span.link.thread : 0);
        }
        if (span.details != nullptr) {
            append_details(text, *span.details);
        }
        if (const ThreadUsage* const usage = span.usage()) {
            append_usage(text, *usage, span.corrected_ns());
        }
        text += more;
        if (span.unfinished) {
            text += R"(,"unfinished":true)";
            ++unfinished_;
        }
        close_arguments(text, before);
    }

    const Sink& sink_;
    std::string out_;
    bool has_written_event_ = false;
    BeginOrder queue_;
    std::array<Opening, 256> openings_;
    std::set<std::uint32_t> named_processes_;
    /// The names with call sites that no event has used yet.
    std::unordered_set<std::string_view> unwritten_names_;
    std::uint64_t threads_ = 0;
    std::uint64_t unfinished_ = 0;
    std::uint64_t async_spans_ = 0;
    // Of the present thread.
    std::string lane_;
    std::uint64_t spans_ = 0;
    std::vector<Open> open_;
};

}  // namespace

void write_chrome_trace(const TraceSource& trace, const Sink& sink) {
    ChromeWriter writer{trace.facts(), sink};
    writer.finish(trace.visit(writer));
}

}  // namespace tare::detail
