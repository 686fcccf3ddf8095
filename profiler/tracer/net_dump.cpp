#include "profiler/tracer/net_dump.hpp"

#include <iterator>
#include <map>

#include "profiler/control/warn.hpp"
#include "profiler/formats/chrome_text.hpp"
#include "profiler/formats/json_text.hpp"
#include "profiler/trace/decode.hpp"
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

class NetDumpWriter {
public:
    NetDumpWriter(const TraceData& events, const NetDescription& net, const Sink& sink)
        : events_{events},
          net_{net},
          sink_{sink},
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
        const std::vector<ThreadBlocks> threads = threads_of(events_);
        label_numa_threads(threads);
        std::uint64_t unfinished = 0;
        for (const ThreadBlocks& thread : threads) {
            name_lane(own_lane(thread.identity.number), thread.identity.name.data());
            linearizer_ = {};
            unfinished += decode(events_, thread, [&](const Span& span) {
                              add(span, thread.identity.number);
                          }).unfinished;
            end_down_to(0);
        }
        if (events_.rank) {
            append(
                R"({{"ph":"M","ts":0,"pid":0,"tid":0,"name":"process_name","args":{{"name":"rank {0}","rank":"{0}"}}}},)"
                "\n",
                *events_.rank);
        }
        // An array has no place for otherData, so the last event holds it.
        TraceFacts facts = events_.facts();
        facts.start_unix_ns = net_.origin_unix_ns;
        facts.duration_ns += offset_ns_;
        out_ += R"({"ph":"M","ts":0,"pid":0,"tid":0,"name":"otherData","args":)";
        append_facts(out_, facts, unfinished);
        sink_(out_.append("}\n]\n"));
    }

private:
    struct OperatorText {
        std::string name;
        std::string arguments;
    };
    struct Open {
        std::uint32_t depth;
        std::uint32_t lane;
        std::int64_t end_ns;
    };

    template <class... Arguments>
    void append(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        fmt::format_to(std::back_inserter(out_), format, std::forward<Arguments>(arguments)...);
    }

    [[nodiscard]] bool is_known(int op) const { return op >= 0 && op < std::ssize(operators_); }

    /// Negative unless the event is to be labelled by its operator's node.
    [[nodiscard]] int numa_node_of(const NetEvent& event) const {
        if (event.thread >= 0 || !is_known(event.op)) {
            return -1;
        }
        const NetOperator& op = net_.operators[static_cast<std::size_t>(event.op)];
        const int node = op.device_type == 0 ? op.device_id.value_or(-1) : -1;
        return node < most_numa_nodes ? node : -1;
    }

    void label_numa_threads(const std::vector<ThreadBlocks>& threads) {
        if (std::ranges::none_of(net_.operators, [](const NetOperator& op) {
                return op.device_type == 0 && op.device_id;
            })) {
            return;
        }
        std::multimap<std::int64_t, std::pair<int, std::uint32_t>> by_appearance;
        for (const ThreadBlocks& thread : threads) {
            std::map<int, std::int64_t> first_ns;
            decode(events_, thread, [&](const Span& span) {
                if (const int node = numa_node_of(NetFields::unpack(span.name));
                    node >= 0 && span.note == nullptr) {
                    first_ns.try_emplace(node, span.start_ns);
                }
            });
            for (const auto& [node, time] : first_ns) {
                by_appearance.emplace(time, std::pair{node, thread.identity.number});
            }
            if (first_ns.size() > 1) {
                warn(fmt::format(
                    "thread {} ran operators of NUMA nodes {} and {}. It gets a lane in each.",
                    thread.identity.number, first_ns.begin()->first, first_ns.rbegin()->first));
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

    void end_down_to(std::uint32_t depth) {
        for (; !open_.empty() && open_.back().depth >= depth; open_.pop_back()) {
            open_event(R"({"ph":"E")", open_.back().end_ns, open_.back().lane);
            out_ += "},\n";
        }
    }

    void add(const Span& span, std::uint32_t thread) {
        end_down_to(span.depth);
        if (span.note != nullptr) {
            return;
        }
        const NetEvent event = NetFields::unpack(span.name);
        std::uint32_t lane =
            event.thread >= 0 ? static_cast<std::uint32_t>(event.thread) : own_lane(thread);
        if (const int node = numa_node_of(event); node >= 0) {
            lane = numa_lanes_.at({node, thread});
        }
        open_.push_back({span.depth, lane, span.end_ns});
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
        append_arguments(event, op, span.unfinished);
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

    const TraceData& events_;
    const NetDescription& net_;
    const Sink& sink_;
    std::int64_t offset_ns_;
    std::vector<OperatorText> operators_;
    std::map<std::pair<int, std::uint32_t>, std::uint32_t> numa_lanes_;  ///< By node and thread.
    std::string out_ = "[\n";
    Linearizer linearizer_;
    std::vector<Open> open_;
};

}  // namespace

void write_net_dump(const TraceData& events, const NetDescription& net, const Sink& sink) {
    NetDumpWriter{events, net, sink}.write();
}

}  // namespace tare::detail
