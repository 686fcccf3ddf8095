#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <string>

#include "profiler/formats/chrome_text.hpp"
#include "profiler/formats/json_text.hpp"
#include "profiler/formats/plain_text.hpp"
#include "profiler/formats/trace_format.hpp"

namespace tare::detail {
namespace {

class ChromeWriter final : public TraceVisitor {
public:
    ChromeWriter(const TraceSource& trace, const Sink& sink) : trace_{trace}, sink_{sink} {}
    ChromeWriter(const ChromeWriter&) = delete;
    ChromeWriter& operator=(const ChromeWriter&) = delete;

    void thread(const ThreadInfo& thread) override {
        set_lane(thread);
        if (!thread.name.empty() || thread.device) {
            open_metadata("thread_name", thread.name);
            if (thread.device) {
                append(R"(,"device":{}{})", *thread.device,
                       thread.repeats_host ? R"(,"repeats_host":true)" : "");
            }
            out_ += "}}";
        }
    }

    void span(const Span& span) override {
        if (!span.is_mark && !span.has_extras() && span.inputs == nullptr && span.link.number < 0 &&
            !span.unfinished && span.end_ns > span.start_ns && append_plain(span)) {
            return;
        }
        const std::string_view start = span.is_mark ? R"({"ph":"i","s":"t")" : R"({"ph":"X")";
        const Extras extras = span.has_extras() ? trace_.extras(span) : Extras{};
        open_event(start, extras.category.empty() ? "user_annotation" : extras.category, span.name);
        append_time(out_, R"(,"ts":)", span.start_ns);
        if (!span.is_mark) {
            append_time(out_, R"(,"dur":)", span.end_ns - span.start_ns);
        }
        append_arguments(span, extras, span.end_ns == span.start_ns);
        out_ += '}';
    }

    void flow(const Flow& flow) override {
        open_event(fmt::format(R"({{"ph":"{}"{})", flow.phase,
                               flow.binds_to_enclosing ? R"(,"bp":"e")" : ""),
                   flow.category, flow.name);
        append_time(out_, R"(,"ts":)", flow.at_ns);
        append(R"(,"id":{}}})", flow.id);
    }

    void async_span(const Span& span, const ThreadInfo& thread) override {
        set_lane(thread);
        const Extras extras = span.has_extras() ? trace_.extras(span) : Extras{};
        const std::string_view category = extras.category.empty() ? "async" : extras.category;
        open_event(R"({"ph":"b")", category, span.name);
        append_time(out_, R"(,"ts":)", span.start_ns);
        append(R"(,"id":{})", ++async_spans_);
        append_arguments(span, extras, false);
        out_ += '}';
        open_event(R"({"ph":"e")", category, span.name);
        append_time(out_, R"(,"ts":)", span.end_ns);
        append(R"(,"id":{}}})", async_spans_);
    }

    void finish(const TraceFacts& facts) {
        out_ += "\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":";
        append_facts(out_, facts, unfinished_);
        out_ += "}\n";
        sink_(out_);
    }

private:
    template <class... Arguments>
    void append(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        fmt::format_to(std::back_inserter(out_), format, std::forward<Arguments>(arguments)...);
    }

    /// Most ranges have only a name and times, and few names. All that comes before the times is
    /// kept for each recent name, by its address. Returns false for a name too long for that.
    bool append_plain(const Span& span) {
        constexpr std::size_t longest_name = 256;
        if (span.name.size() > longest_name || separator_.size() == 1) {
            return false;
        }
        const auto address = reinterpret_cast<std::uintptr_t>(span.name.data());
        Opening& opening = openings_[(address ^ address >> 8U) % openings_.size()];
        hand_over_if_full();
        if (opening.lane != lanes_set_ || opening.name != span.name) {
            const std::size_t before = out_.size();
            open_event(R"({"ph":"X")", "user_annotation", span.name);
            opening.text.assign(out_.append(R"(,"ts":)"), before);
            opening.name = span.name;
            opening.lane = lanes_set_;
        } else {
            out_ += opening.text;
        }
        std::array<char, 64> times;
        char* end = std::ranges::copy(std::string_view{R"(,"dur":)"},
                                      write_time(times.data(), span.start_ns))
                        .out;
        end = write_time(end, span.end_ns - span.start_ns);
        *end++ = '}';
        out_.append(times.data(), static_cast<std::size_t>(end - times.data()));
        return true;
    }

    void hand_over_if_full() {
        if (out_.size() >= piece_bytes) {
            sink_(out_);
            out_.clear();
        }
    }

    void set_lane(const ThreadInfo& thread) {
        ++lanes_set_;
        lane_ = fmt::format(R"(,"pid":{},"tid":{})", thread.process, thread.number);
        if ((thread.rank.empty() && thread.process_name.empty()) ||
            !named_processes_.insert(thread.process).second) {
            return;
        }
        open_metadata("process_name",
                      thread.process_name.empty() ? rank_title(thread.rank) : thread.process_name);
        if (!thread.rank.empty()) {
            out_ += R"(,"rank":)";
            append_json_string(out_, thread.rank);
        }
        out_ += "}}";
    }

    void open_event(std::string_view start, std::string_view category, std::string_view name) {
        hand_over_if_full();
        out_.append(separator_).append(start);
        separator_ = ",\n";
        if (!category.empty()) {
            out_ += R"(,"cat":)";
            append_json_string(out_, category);
        }
        out_ += R"(,"name":)";
        append_json_string(out_, name);
        out_ += lane_;
    }

    void open_metadata(std::string_view key, std::string_view name) {
        open_event(R"({"ph":"M")", "", key);
        out_ += R"(,"args":{"name":)";
        append_json_string(out_, name);
    }

    void append_arguments(const Span& span, const Extras& extras, bool says_depth) {
        const std::size_t before = out_.size();
        if (span.link.number >= 0) {
            // As in PyTorch's traces, only a backward node names a forward thread.
            append(R"(,"Sequence number":{},"Fwd thread id":{})", span.link.number,
                   span.is_backward ? span.link.thread : 0);
        }
        if (span.inputs != nullptr) {
            const std::vector<InputText> inputs = trace_.inputs(span);
            append_inputs("Input Dims", inputs, &InputText::dims, false);
            append_inputs("Input Strides", inputs, &InputText::strides, false);
            append_inputs("Input type", inputs, &InputText::type, true);
            append_inputs("Concrete Inputs", inputs, &InputText::value, true);
        }
        if (span.has_extras()) {
            append_extras(extras);
        }
        if (says_depth) {
            append(R"(,"depth":{})", span.depth);  // Times alone cannot place a range of no length.
        }
        if (span.unfinished) {
            out_ += R"(,"unfinished":true)";
            ++unfinished_;
        }
        close_arguments(out_, before);
    }

    void append_extras(const Extras& extras) {
        if (extras.kernel) {
            out_ += R"(,"kernel_call":{"tag":)";
            append_json_string(out_, extras.kernel->tag);
            append(R"(,"rank":{},"device":{}}})", extras.kernel->rank, extras.kernel->device);
        }
        if (const auto& time = extras.device; time && time->state == DeviceTime::State::timed) {
            append(R"(,"device_time":{{"device":{},"ns":{},"peak_bytes":{}}})", time->device,
                   time->length_ns, time->peak_bytes);
        } else if (time) {
            append(R"(,"device_time":"{}")",
                   time->state == DeviceTime::State::captured ? "captured" : "unresolved");
        }
        out_ += extras.arguments;
    }

    void append_inputs(std::string_view key, const std::vector<InputText>& inputs,
                       std::string InputText::* member, bool quoted) {
        append(R"(,"{}":[)", key);
        for (const InputText& input : inputs) {
            out_ += &input != inputs.data() ? "," : "";
            if (quoted) {
                append_json_string(out_, input.*member);
            } else {
                out_ += input.*member;
            }
        }
        out_ += ']';
    }

    struct Opening {
        std::string_view name;
        std::uint64_t lane = 0;
        std::string text;
    };

    const TraceSource& trace_;
    const Sink& sink_;
    std::string out_ = R"({"traceEvents":[)";
    std::string_view separator_ = "\n";
    std::string lane_;
    std::uint64_t lanes_set_ = 0;
    std::array<Opening, 256> openings_;
    std::set<std::uint32_t> named_processes_;
    std::uint64_t unfinished_ = 0;
    std::uint64_t async_spans_ = 0;
};

}  // namespace

void append_facts(std::string& out, const TraceFacts& facts, std::uint64_t unfinished) {
    out += fmt::format(R"({{"tare_format":{},"start_unix_ns":{},"duration_ns":{},)"
                       R"("dropped_ranges":{},"dropped_marks":{},"dropped_inputs":{},)"
                       R"("unfinished_ranges":{},"unmatched_ends":{},)",
                       chrome_format_version, facts.start_unix_ns, facts.duration_ns,
                       facts.losses.ranges, facts.losses.marks, facts.losses.inputs, unfinished,
                       facts.unmatched_ends);
    if (facts.range_cost_ns) {
        out += fmt::format(R"("range_cost_ns":{},)", *facts.range_cost_ns);
    }
    out += R"("clock":)";
    append_json_string(out, facts.clock);
    if (!facts.clock_fallback.empty()) {
        out += R"(,"clock_fallback":)";
        append_json_string(out, facts.clock_fallback);
    }
    out += '}';
}

void write_chrome_trace(const TraceSource& trace, const Sink& sink) {
    ChromeWriter writer{trace, sink};
    trace.visit(writer);
    writer.finish(trace.facts());
}

}  // namespace tare::detail
