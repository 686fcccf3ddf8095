#include "profiler/tracer/dump_queue.hpp"

#include <algorithm>
#include <stdexcept>

#include "profiler/base/atomic_file.hpp"
#include "profiler/base/own_descriptors.hpp"
#include "profiler/base/quiet_thread.hpp"
#include "profiler/base/warn.hpp"
#include "profiler/control/own_name.hpp"

namespace tare::detail {

DumpQueue::DumpQueue(NetDescription net)
    : net_{std::move(net)}, thread_{start_quiet_thread([this] { serve(); })} {}

DumpQueue::~DumpQueue() {
    {
        const std::lock_guard lock{mutex_};
        is_closing_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void DumpQueue::add(std::filesystem::path path, std::shared_ptr<const RecordedBlocks> events) {
    const std::lock_guard lock{mutex_};
    if (events != nullptr && (!events->pieces.empty() || events->progress.losses.ranges > 0)) {
        std::size_t bytes = sizeof(RecordedBlocks);
        for (const Piece& piece : events->pieces) {
            bytes += piece.block->bytes;
        }
        waiting_.push_back({std::move(path), std::move(events), bytes});
        bytes_ += bytes;
    }
    if (!waiting_.empty()) {
        ++requests_;
        changed_.notify_all();
    }
}

std::size_t DumpQueue::bytes() const {
    const std::lock_guard lock{mutex_};
    return bytes_;
}

void DumpQueue::flush() {
    std::unique_lock lock{mutex_};
    is_flushing_ = true;
    ++requests_;
    changed_.notify_all();
    changed_.wait(lock, [this] { return served_ == requests_; });
    if (!waiting_.empty()) {
        throw std::runtime_error{failure_};
    }
}

std::string DumpQueue::write(const Dump& dump) const {
    try {
        std::error_code the_file_will_say;
        create_directories(dump.path.parent_path(), the_file_will_say);
        std::vector<std::string> warnings;
        run_with_own_descriptors([&] {
            AtomicFile file{dump.path};
            warnings = write_net_dump(*dump.events, net_,
                                      [&](std::string_view bytes) { file.write(bytes); });
            if (!file.is_direct()) {
                file.sync();
                take_name({.wanted = weakly_canonical(dump.path), .started = time_of_start()},
                          file);
            }
        });
        for (const std::string& line : warnings) {
            warn(line);
        }
        return {};
    } catch (const std::exception& error) {
        return error.what();
    }
}

void DumpQueue::serve() {
    std::unique_lock lock{mutex_};
    for (;;) {
        changed_.wait(lock, [this] { return served_ < requests_ || is_closing_; });
        if (is_closing_) {
            return;
        }
        const std::uint64_t request = requests_;
        while (!waiting_.empty()) {
            Dump& dump = waiting_.front();  // Adding to a deque moves nothing.
            const bool may_warn = !is_flushing_;
            lock.unlock();
            std::string failure = write(dump);
            if (failure.empty()) {
                dump.events.reset();
            } else if (may_warn && failure != failure_) {
                warn(failure + ". Its events are kept until the next dump.");
            }
            lock.lock();
            failure_ = std::move(failure);
            if (!failure_.empty()) {
                break;
            }
            bytes_ -= dump.bytes;
            waiting_.pop_front();
        }
        served_ = request;
        changed_.notify_all();
    }
}

}  // namespace tare::detail
