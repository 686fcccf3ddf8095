#include "harness/measure/crowded_subject.hpp"

#include <sched.h>

#include <stdexcept>

#include "harness/measure/machine.hpp"
#include "profiler/decode/recorded_trace.hpp"

namespace tare::harness {

CrowdedSubject::CrowdedSubject()
    : RecorderSubject{&scenarios::iterate<scenarios::PushPopProbe>, detail::shipped_channel,
                      default_setup()} {}

CrowdedSubject::~CrowdedSubject() { give(Order::exit); }

void CrowdedSubject::set_workload_factory(const std::function<Workload()>& make_workload) {
    const int own = sched_getcpu();
    for (const int cpu : usable_cpus()) {
        if (cpu == own) {
            continue;
        }
        Worker& worker = workers_.emplace_back();
        worker.thread = std::jthread{[this, &worker, cpu, make_workload, run = loop()] {
            pin_thread(cpu);
            Workload workload = make_workload();
            for (order_.wait(Order::rest); order_ != Order::exit; order_.wait(Order::rest)) {
                worker.is_busy = true;
                while (order_ == Order::work) {
                    run(workload, 1);
                    ++worker.iterations;
                }
                worker.is_busy = false;
            }
        }};
    }
}

void CrowdedSubject::give(Order order) {
    order_ = order;
    order_.notify_all();
}

void CrowdedSubject::note_iterations() {
    for (Worker& worker : workers_) {
        worker.at_start = worker.iterations;
    }
}

/// Until each worker has done a whole iteration since they were last noted.
void CrowdedSubject::wait_for_iterations() const {
    for (const Worker& worker : workers_) {
        while (worker.iterations < worker.at_start + 2) {
            std::this_thread::yield();
        }
    }
}

void CrowdedSubject::prepare() {
    note_iterations();
    give(Order::work);
    wait_for_iterations();
}

void CrowdedSubject::start(RefillObserver* observer) {
    observer_ = observer;
    RecorderSubject::start(this);
    note_iterations();
}

void CrowdedSubject::stop() {
    // This waits only if another program kept a worker off its CPU for the whole sample.
    wait_for_iterations();
    RecorderSubject::stop();
    give(Order::rest);
    // A worker that is still in an iteration would record into the next row's sample.
    for (const Worker& worker : workers_) {
        while (worker.is_busy) {
            std::this_thread::yield();
        }
    }
}

Recorded CrowdedSubject::inspect() const {
    if (detail::threads_of(trace()).size() != workers_.size() + 1) {
        throw std::runtime_error{"not every CPU recorded"};
    }
    return RecorderSubject::inspect();
}

void CrowdedSubject::refill_begins() noexcept {
    if (std::this_thread::get_id() == measuring_ && observer_ != nullptr) {
        observer_->refill_begins();
    }
}

void CrowdedSubject::refill_ends(std::size_t bytes) noexcept {
    if (std::this_thread::get_id() == measuring_ && observer_ != nullptr) {
        observer_->refill_ends(bytes);
    }
}

}  // namespace tare::harness
