#include "scenarios/nets/executor.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace tare::nets {

Executor::Executor(std::vector<Operator> operators, const ExecutorOptions& options)
    : operators_{std::move(operators)}, tasks_{tasks_of(operators_)}, parents_left_(tasks_.size()) {
    if (options.workers == 0 || options.streams_per_gpu < 1) {
        throw std::invalid_argument{"an executor needs at least one worker and one stream"};
    }
    for (const Operator& op : operators_) {
        names_.emplace_back(op.description.type);
    }
    for (const Task& task : tasks_) {
        const auto device = operators_[task.operators.front()].device();
        if (Pool& pool = pools_[device]; pool.threads == nullptr) {
            const int streams = device.first == 0 ? 1 : options.streams_per_gpu;
            pool.next_streams.resize(options.workers);
            pool.threads = std::make_unique<ThreadPool>(
                options.workers, [this, &pool, streams](std::size_t index, std::size_t worker) {
                    int& next = pool.next_streams[worker];
                    run_task(index, std::exchange(next, (next + 1) % streams));
                });
        }
    }
}

std::vector<NetOperator> Executor::descriptions() const {
    std::vector<NetOperator> all(operators_.size());
    std::ranges::transform(operators_, all.begin(), &Operator::description);
    return all;
}

void Executor::run(const Around& around) {
    around_ = &around;
    has_failed_ = false;
    is_finished_ = tasks_.empty();
    tasks_left_ = tasks_.size();
    for (std::size_t task = 0; task < tasks_.size(); ++task) {
        parents_left_[task] = tasks_[task].parent_count;
    }
    for (std::size_t task = 0; task < tasks_.size(); ++task) {
        if (tasks_[task].parent_count == 0) {
            submit(task);
        }
    }
    std::unique_lock lock{mutex_};
    finished_.wait(lock, [this] { return is_finished_; });
    if (has_failed_) {
        throw std::runtime_error{failure_};
    }
}

void Executor::run(NetTracer& tracer) {
    tracer.start_iteration();
    run([&tracer](Launch& launch) {
        TARE_NET_EVENT(tracer, .op = launch.index, .task = launch.task, .stream = launch.stream,
                       .iteration = tracer.iteration());
        launch();
    });
}

void Executor::submit(std::size_t task) {
    pools_.at(operators_[tasks_[task].operators.front()].device()).threads->submit(task);
}

/// Call this in a catch block. Only the first failure is reported.
void Executor::fail(std::size_t op) {
    if (has_failed_.exchange(true)) {
        return;
    }
    failure_.assign("operator ")
        .append(std::to_string(op))
        .append(" (")
        .append(operators_[op].description.type)
        .append(") failed");
    try {
        throw;
    } catch (const std::exception& error) {
        failure_.append(": ").append(error.what());
    } catch (...) {
        failure_ += " with an unknown exception";
    }
}

void Executor::launch_all(std::size_t task, int stream) {
    std::vector<std::pair<std::size_t, std::future<void>>> running;
    for (const std::size_t op : tasks_[task].operators) {
        try {
            Launch launch{operators_[op], names_[op], static_cast<int>(op), static_cast<int>(task),
                          stream};
            (*around_)(launch);
            if (launch.completion.valid()) {
                running.emplace_back(op, std::move(launch.completion));
            }
        } catch (...) {
            fail(op);
            break;
        }
    }
    for (auto& [op, completion] : running) {
        try {
            completion.get();
        } catch (...) {
            fail(op);
        }
    }
}

void Executor::run_task(std::size_t task, int stream) noexcept {
    if (!has_failed_) {
        launch_all(task, stream);
    }
    for (const std::size_t child : tasks_[task].children) {
        if (--parents_left_[child] == 0) {
            submit(child);
        }
    }
    if (--tasks_left_ == 0) {
        const std::lock_guard lock{mutex_};
        is_finished_ = true;
        finished_.notify_one();
    }
}

}  // namespace tare::nets
