#include "profiler/tracer/net_dump.hpp"

#include <iterator>
#include <map>
#include <set>

#include <fmt/format.h>

#include "profiler/base/json_text.hpp"
#include "profiler/decode/recorded_trace.hpp"
#include "profiler/formats/chrome_text.hpp"
#include "profiler/tracer/linearizer.hpp"
#include "profiler/tracer/operator_text.hpp"

namespace tare::detail {
namespace {

constexpr int most_numa_nodes = 999;

/// The lane of a node's k-th thread. From node 4 on the usual label would pass 32 bits, which
/// viewers turn into 0.
std::uint32_t numa_label(int node, std::uint32_t k) {
    return static_cast<std::uint32_t>(node + 1) * (node < 4 ? 1'000'000'000U : 1'000'000U) + k;
}

/// Clear of the small numbers that programs give as `.thread`, and of most NUMA labels.
constexpr std::uint32_t own_lane(std::uint32_t thread) { return 500'000'000 + thread; }

/// Negative unless the event is to be labelled by its operator's node.
int numa_node_of(const NetEvent& event, const NetDescription& net) {
    if (event.thread >= 0 || event.op < 0 || event.op >= std::ssize(net.operators)) {
        return -1;
    }
    const NetOperator& op = net.operators[static_cast<std::size_t>(event.op)];
    const int node = op.device_type == 0 ? op.device_id.value_or(-1) : -1;
    return node < most_numa_nodes ? node : -1;
}

/// What a dump must know of an event before it writes the beginning, and so finds in a walk of its
/// own. Events are numbered in order of beginning.
class Survey final : TraceVisitor, LayerDecoder {
public:
    Survey(const RecordedBlocks& events, const NetDescription& net) : net_{net} {
        walk(events, *this, this);
    }

    std::set<std::uint64_t> cancelled;
    std::set<std::uint64_t> unfinished;
    /// By thread and NUMA node: when the thread first ran an operator of that node.
    std::map<std::uint32_t, std::map<int, std::int64_t>> first_ns;

private:
    void thread(const ThreadInfo& thread) override { thread_ = thread.number; }
    void span_begins(Span& /*span*/, const Word* name) override {
        open_.emplace_back(begun_++, numa_node_of(NetFields::unpack(name), net_));
    }
    void attach(Span& /*range*/, Attachment /*type*/, const Word* /*payload*/) override {
        cancelled.insert(open_.back().first);
        open_.back().second = -1;
    }
    void end(const Span& range) override {
        const auto [number, node] = open_.back();
        open_.pop_back();
        if (range.unfinished) {
            unfinished.insert(number);
        }
        if (node >= 0) {
            std::int64_t& first = first_ns[thread_].try_emplace(node, range.start_ns).first->second;
            first = std::min(first, range.start_ns);
        }
    }

    const NetDescription& net_;
    std::uint32_t thread_ = 0;
    std::uint64_t begun_ = 0;
    std::vector<std::pair<std::uint64_t, int>> open_;  ///< Each one's number and NUMA node.
};

class NetDumpWriter final : TraceVisitor, LayerDecoder {
public:
    NetDumpWriter(const RecordedBlocks& events, const NetDescription& net, const Sink& sink)
        : events_{events},
          net_{net},
          sink_{sink},
          survey_{events, net},
          offset_ns_{events.timeline.origin_ns() - net.origin_monotonic_ns} {
        for (const NetOperator& op : net.operators) {
            OperatorText& text = operators_.emplace_back();
            append_json_string(text.name, trace_name(op));
            text.arguments =
                fmt::format(R"(,"op_id":{},"device_type":{},"device_id":{},"blobs":)",
                            operators_.size() - 1, op.device_type, op.device_id.value_or(-1));
            append_json_string(text.arguments, blobs_text(op));
        }
    }

    void write() {
        label_numa_threads();
        TraceFacts facts = walk(events_, *this, this);
        if (events_.rank) {
            append(
                R"({{"ph":"M","ts":0,"pid":0,"tid":0,"name":"process_name","args":{{"name":"rank {0}","rank":"{0}"}}}},)"
                "\n",
                *events_.rank);
        }
        // An array has no place for otherData, so the last event holds it.
        facts.start_unix_ns = net_.origin_unix_ns;
        facts.duration_ns += offset_ns_;
        out_ += R"({"ph":"M","ts":0,"pid":0,"tid":0,"name":"otherData","args":)";
        append_facts(out_, facts, survey_.unfinished.size());
        sink_(out_.append("}\n]\n"));
    }

    std::vector<std::string> warnings;

private:
    struct OperatorText {
        std::string name;
        std::string arguments;
    };

    template <class... Arguments>
    void append(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        fmt::format_to(std::back_inserter(out_), format, std::forward<Arguments>(arguments)...);
    }

    [[nodiscard]] bool is_known(int op) const { return op >= 0 && op < std::ssize(operators_); }

    void label_numa_threads() {
        std::multimap<std::int64_t, std::pair<int, std::uint32_t>> by_appearance;
        for (const auto& [thread, first_ns] : survey_.first_ns) {
            for (const auto& [node, time] : first_ns) {
                by_appearance.emplace(time, std::pair{node, thread});
            }
            if (first_ns.size() > 1) {
                warnings.push_back(fmt::format(
                    "thread {} ran operators of NUMA nodes {} and {}. It gets a lane in each.",
                    thread, first_ns.begin()->first, first_ns.rbegin()->first));
            }
        }
        std::map<int, std::uint32_t> threads_seen;
        for (const auto& [time, key] : by_appearance) {
            const std::uint32_t k = ++threads_seen[key.first];
            name_lane(numa_lanes_[key] = numa_label(key.first, k),
                      fmt::format("NUMA node {}, thread {}", key.first, k));
        }
    }

    void name_lane(std::uint32_t lane, std::string_view name) {
        append(R"({{"ph":"M","ts":0,"pid":0,"tid":{},"name":"thread_name","args":{{"name":)", lane);
        append_json_string(out_, name);
        out_ += "}},\n";
    }

    void open_event(std::string_view start, std::int64_t time_ns, std::uint32_t lane) {
        if (out_.size() >= piece_bytes) {
            sink_(out_);
            out_.clear();
        }
        out_ += start;
        if (net_.linearize) {
            append(R"(,"ts":{})", linearizer_((time_ns + offset_ns_) / 1000));
        } else {
            append_time(out_, R"(,"ts":)", time_ns + offset_ns_);
        }
        out_.append(R"(,"pid":0,"tid":)").append(fmt::format_int{lane}.c_str());
    }

    void thread(const ThreadInfo& thread) override {
        thread_ = thread.number;
        name_lane(own_lane(thread_), thread.name);
        linearizer_ = {};
    }

    void end(const Span& range) override {
        if (const std::optional<std::uint32_t> lane = open_lanes_.back()) {
            open_event(R"({"ph":"E")", range.end_ns, *lane);
            out_ += "},\n";
        }
        open_lanes_.pop_back();
    }

    void span_begins(Span& span, const Word* name) override {
        const std::uint64_t number = begun_++;
        if (survey_.cancelled.contains(number)) {
            open_lanes_.emplace_back();
            return;
        }
        const NetEvent event = NetFields::unpack(name);
        std::uint32_t lane =
            event.thread >= 0 ? static_cast<std::uint32_t>(event.thread) : own_lane(thread_);
        if (const int node = numa_node_of(event, net_); node >= 0) {
            lane = numa_lanes_.at({node, thread_});
        }
        open_lanes_.emplace_back(lane);
        open_event(R"({"ph":"B")", span.start_ns, lane);
        const OperatorText* const op =
            is_known(event.op) ? &operators_[static_cast<std::size_t>(event.op)] : nullptr;
        out_ += R"(,"name":)";
        if (event.name.empty()) {
            out_ += op != nullptr ? std::string_view{op->name} : R"("n/a")";
        } else {
            append_json_string(out_, event.name);
        }
        out_ += R"(,"cat":)";
        append_json_string(out_, event.category.empty() ? "net" : event.category);
        append_arguments(event, op, survey_.unfinished.contains(number));
        out_ += "},\n";
    }

    void append_arguments(const NetEvent& event, const OperatorText* op, bool unfinished) {
        const std::size_t before = out_.size();
        out_ += op != nullptr ? std::string_view{op->arguments} : "";
        for (const auto& [key, value] :
             {std::pair<const char*, std::int64_t>{R"(,"op_id":)", op != nullptr ? -1 : event.op},
              {R"(,"task_id":)", event.task},
              {R"(,"stream_id":)", event.stream},
              {R"(,"iter_id":)", event.iteration}}) {
            if (value >= 0) {
                out_.append(key).append(fmt::format_int{value}.c_str());
            }
        }
        out_ += unfinished ? R"(,"unfinished":true)" : "";
        close_arguments(out_, before);
    }

    const RecordedBlocks& events_;
    const NetDescription& net_;
    const Sink& sink_;
    Survey survey_;
    std::int64_t offset_ns_;
    std::vector<OperatorText> operators_;
    std::map<std::pair<int, std::uint32_t>, std::uint32_t> numa_lanes_;  ///< By node and thread.
    std::string out_ = "[\n";
    Linearizer linearizer_;
    std::uint32_t thread_ = 0;
    std::uint64_t begun_ = 0;
    /// Empty for a cancelled event.
    std::vector<std::optional<std::uint32_t>> open_lanes_;
};

}  // namespace

std::vector<std::string> write_net_dump(const RecordedBlocks& events, const NetDescription& net,
                                        const Sink& sink) {
    NetDumpWriter writer{events, net, sink};
    writer.write();
    return std::move(writer.warnings);
}

}  // namespace tare::detail
