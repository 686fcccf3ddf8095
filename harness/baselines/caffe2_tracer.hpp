#pragma once

#include <atomic>
#include <chrono>
#include <cmath>
#include <mutex>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

/// The design of Caffe2's net tracer: every beginning and end is a whole event, appended to one
/// vector under one mutex. It is here only to be measured.
namespace tare::harness::caffe2 {

struct Event {
    int op = -1;
    int task = -1;
    int stream = -1;
    const char* name = nullptr;
    const char* category = nullptr;
    long microseconds = -1;
    bool is_beginning = false;
    long thread_label = -1;
    std::thread::id thread{};
    int iteration = -1;
};

class Tracer {
public:
    explicit Tracer(std::size_t trace_nth) : trace_nth_{trace_nth} {}

    void start_iteration() {
        const auto started = static_cast<std::size_t>(iteration_++);
        is_enabled_ = trace_nth_ > 0 && started % trace_nth_ == 0;
    }
    [[nodiscard]] bool is_enabled() const { return is_enabled_; }
    [[nodiscard]] int iteration() const { return iteration_; }

    [[gnu::noinline]] void record(Event& event) {
        const std::chrono::duration<float, std::micro> elapsed =
            std::chrono::high_resolution_clock::now() - made_;
        event.microseconds = std::lround(elapsed.count());
        const std::lock_guard lock{mutex_};
        events.push_back(event);
    }

    /// Its capacity outlives a dump, as in the original.
    static inline std::vector<Event> events;

private:
    std::size_t trace_nth_;
    std::atomic<int> iteration_{0};
    std::atomic<bool> is_enabled_{false};
    std::chrono::high_resolution_clock::time_point made_ =
        std::chrono::high_resolution_clock::now();
    std::mutex mutex_;
};

class Guard {
public:
    [[gnu::always_inline]] Guard(Tracer* tracer, const char* name, int op, int task, int stream) {
        if (tracer != nullptr && tracer->is_enabled()) {
            tracer_ = tracer;
            event_ = {op,
                      task,
                      stream,
                      name,
                      nullptr,
                      -1,
                      true,
                      -1,
                      std::this_thread::get_id(),
                      tracer->iteration()};
            tracer->record(event_);
            current = this;
        }
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    [[gnu::always_inline]] ~Guard() {
        if (tracer_ != nullptr) {
            event_.is_beginning = false;
            tracer_->record(event_);
            current = current == this ? nullptr : current;
        }
    }

    static inline thread_local Guard* current = nullptr;

private:
    Tracer* tracer_ = nullptr;
    Event event_;
};

/// A dump's text: a string stream for each event, and one for them all.
inline std::string serialize(const std::vector<Event>& events) {
    std::stringstream all;
    for (const Event& event : events) {
        std::stringstream one;
        one << "{\"ts\":" << event.microseconds << ",\"pid\":0,\"tid\":" << event.thread;
        if (event.is_beginning) {
            one << R"(,"name":")" << event.name << R"(","cat":"net","ph":"B","args":{"op_id":)"
                << event.op << ",\"task_id\":" << event.task << ",\"stream_id\":" << event.stream
                << ",\"iter_id\":" << event.iteration << "}}";
        } else {
            one << R"(,"ph":"E"})";
        }
        all << one.str() << ",\n";
    }
    return all.str();
}

}  // namespace tare::harness::caffe2
