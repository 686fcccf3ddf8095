#include <iterator>
#include <string>

#include <fmt/format.h>

#include "profiler/formats/json_text.hpp"
#include "profiler/formats/trace_format.hpp"

namespace tare::detail {
namespace {

class ChromeWriter final : public TraceVisitor {
public:
    ChromeWriter(const TraceSource& trace, const Sink& sink) : trace_{trace}, sink_{sink} {}
    ChromeWriter(const ChromeWriter&) = delete;
    ChromeWriter& operator=(const ChromeWriter&) = delete;
    virtual ~ChromeWriter() = default;

    void thread(const ThreadInfo& thread) override {
        set_lane(thread);
        if (!thread.name.empty()) {
            open_event(R"({"ph":"M")", "thread_name");
            out_ += R"(,"args":{"name":)";
            append_json_string(out_, thread.name);
            out_ += "}}";
        }
    }

    void span(const Span& span) override {
        open_event(span.is_mark ? R"({"ph":"i","s":"t","cat":"user_annotation")"
                                : R"({"ph":"X","cat":"user_annotation")",
                   span.name);
        append_time(R"(,"ts":)", span.start_ns);
        if (!span.is_mark) {
            append_time(R"(,"dur":)", span.end_ns - span.start_ns);
        }
        append_arguments(span);
        out_ += '}';
        if (span.link.number >= 0) {
            append_flow(span);
        }
    }

    void async_span(const Span& span, const ThreadInfo& thread) override {
        set_lane(thread);
        ++async_spans_;
        open_event(R"({"ph":"b","cat":"async")", span.name);
        append_time(R"(,"ts":)", span.start_ns);
        append(R"(,"id":{}{}}})", async_spans_,
               span.unfinished ? R"(,"args":{"unfinished":true})" : "");
        open_event(R"({"ph":"e","cat":"async")", span.name);
        append_time(R"(,"ts":)", span.end_ns);
        append(R"(,"id":{}}})", async_spans_);
        unfinished_ += span.unfinished ? 1U : 0U;
    }

    void finish(const TraceFacts& facts) {
        out_ += "\n],\n\"displayTimeUnit\":\"ns\",\n";
        append(R"("otherData":{{"tare_format":{},"start_unix_ns":{},"duration_ns":{},)"
               R"("dropped_ranges":{},"dropped_marks":{},"dropped_inputs":{},)"
               R"("unfinished_ranges":{},"unmatched_ends":{},)",
               chrome_format_version, facts.start_unix_ns, facts.duration_ns, facts.losses.ranges,
               facts.losses.marks, facts.losses.inputs, unfinished_, facts.unmatched_ends);
        if (facts.range_cost_ns) {
            append(R"("range_cost_ns":{},)", *facts.range_cost_ns);
        }
        out_ += R"("clock":)";
        append_json_string(out_, facts.clock);
        if (!facts.clock_fallback.empty()) {
            out_ += R"(,"clock_fallback":)";
            append_json_string(out_, facts.clock_fallback);
        }
        out_ += "}}\n";
        sink_(out_);
    }

private:
    template <class... Arguments>
    void append(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        fmt::format_to(std::back_inserter(out_), format, std::forward<Arguments>(arguments)...);
    }

    void set_lane(const ThreadInfo& thread) {
        lane_ = fmt::format(R"(,"pid":{},"tid":{})", thread.process, thread.number);
    }

    void open_event(std::string_view start, std::string_view name) {
        if (out_.size() >= piece_bytes) {
            sink_(out_);
            out_.clear();
        }
        out_.append(separator_).append(start).append(R"(,"name":)");
        separator_ = ",\n";
        append_json_string(out_, name);
        out_ += lane_;
    }

    /// From integers, so that the text is exact to the nanosecond however long the recording.
    void append_time(std::string_view key, std::int64_t nanoseconds) {
        const fmt::format_int whole{nanoseconds / 1000};
        const fmt::format_int fraction{1000 + nanoseconds % 1000};
        out_.append(key).append(whole.data(), whole.size()).append(fraction.data(), 4);
        out_[out_.size() - 4] = '.';
    }

    void append_arguments(const Span& span) {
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
        if (span.end_ns == span.start_ns) {
            append(R"(,"depth":{})", span.depth);  // Times alone cannot place a range of no length.
        }
        if (span.unfinished) {
            out_ += R"(,"unfinished":true)";
            ++unfinished_;
        }
        if (out_.size() > before) {
            out_.replace(before, 1, R"(,"args":{)").append("}");
        }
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

    /// Both ends work out the id for themselves, so nothing has to be remembered between them.
    void append_flow(const Span& span) {
        constexpr unsigned number_bits = 36;
        const auto number =
            static_cast<std::uint64_t>(span.link.number) % (std::uint64_t{1} << number_bits);
        open_event(span.is_backward ? R"({"ph":"f","bp":"e","cat":"fwdbwd")"
                                    : R"({"ph":"s","cat":"fwdbwd")",
                   "fwdbwd");
        append_time(R"(,"ts":)", span.start_ns);
        append(R"(,"id":{}}})", std::uint64_t{span.link.thread} << number_bits | number);
    }

    const TraceSource& trace_;
    const Sink& sink_;
    std::string out_ = R"({"traceEvents":[)";
    std::string_view separator_ = "\n";
    std::string lane_;
    std::uint64_t unfinished_ = 0;
    std::uint64_t async_spans_ = 0;
};

}  // namespace

void write_chrome_trace(const TraceSource& trace, const Sink& sink) {
    ChromeWriter writer{trace, sink};
    trace.visit(writer);
    writer.finish(trace.facts());
}

}  // namespace tare::detail
