#pragma once

#include <atomic>
#include <exception>
#include <map>
#include <memory>

#include "scenarios/nets/task_graph.hpp"
#include "scenarios/nets/thread_pool.hpp"

namespace tare::nets {

/// One operator, about to be launched.
struct Launch {
    const Operator& op;
    const Name& name;
    int index;
    int task;
    int stream;
    std::future<void> completion{};

    void operator()() { completion = op.run(stream); }
};

struct ExecutorOptions {
    std::size_t workers = 2;  ///< For each device.
    int streams_per_gpu = 1;
};

/// Runs a net's tasks on a pool for each device, each as soon as its parents are complete.
class Executor {
public:
    /// Calls the launch once, inside whatever profiles it.
    using Around = std::function<void(Launch& launch)>;

    explicit Executor(std::vector<Operator> operators, const ExecutorOptions& options = {});

    /// After an operator fails, the tasks that have not started are skipped. It then throws
    /// std::runtime_error, which names the operator, and the net can run again.
    void run(const Around& around);
    /// One iteration of the tracer, with an event for each operator.
    void run(NetTracer& tracer);

    [[nodiscard]] std::vector<NetOperator> descriptions() const;
    [[nodiscard]] std::size_t size() const { return operators_.size(); }

private:
    struct Pool {
        std::vector<int> next_streams;  ///< Each worker's.
        std::unique_ptr<ThreadPool> threads;
    };

    void submit(std::size_t task);
    void run_task(std::size_t task, int stream) noexcept;
    void launch_all(std::size_t task, int stream);
    void fail(std::size_t op);

    std::vector<Operator> operators_;
    std::vector<Name> names_;
    std::vector<Task> tasks_;
    // Of the present run.
    const Around* around_ = nullptr;
    std::vector<std::atomic<std::size_t>> parents_left_;
    std::atomic<std::size_t> tasks_left_{0};
    std::atomic<bool> has_failed_{false};
    std::string failure_;
    std::mutex mutex_;
    std::condition_variable finished_;
    bool is_finished_ = true;
    std::map<std::pair<int, int>, Pool> pools_;  ///< Last, so that its threads end first.
};

}  // namespace tare::nets
