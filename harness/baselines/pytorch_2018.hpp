#pragma once

#include <cstdint>
#include <forward_list>
#include <iterator>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <tare/detail/pages.hpp>

#include "harness/measure/heap.hpp"
#include "harness/measure/subject.hpp"
#include "scenarios/probes.hpp"

/// The design of PyTorch's autograd profiler around pull request 11773, in CPU mode, defects and
/// all. It is here only to be measured.
namespace tare::harness::pytorch_2018 {

// NOLINTNEXTLINE(performance-enum-size): as in the original.
enum class EventKind : std::uint16_t { mark, push, pop };

/// Before the pull request: every event, even a pop, holds a string.
struct OwningEvent {
    using Text = std::string;

    OwningEvent(EventKind event_kind, Text text, std::uint16_t thread_number, detail::Ticks time)
        : kind{event_kind}, name{std::move(text)}, thread{thread_number}, cpu_ns{time} {}

    EventKind kind;
    std::string name;
    std::uint32_t thread;
    detail::Ticks cpu_ns;
    void* cuda_event = nullptr;
    int device = -1;
};

/// After it: a literal is borrowed, and only a dynamic name would be owned.
struct BorrowingEvent {
    using Text = const char*;

    BorrowingEvent(EventKind event_kind, Text text, std::uint16_t thread_number, detail::Ticks time)
        : cpu_ns{time}, name{text}, kind{event_kind}, thread{thread_number} {}

    detail::Ticks cpu_ns;
    std::unique_ptr<std::string> owned_name;
    const char* name;
    EventKind kind;
    std::uint16_t thread;
    int device = -1;
    void* cuda_event = nullptr;
};
static_assert(sizeof(BorrowingEvent) == 40);

template <class Clock, class Event, bool touches_pages>
class Profiler final : public Subject {
public:
    Profiler() : Subject{&scenarios::iterate<Probe>} {}

    [[nodiscard]] bool records() const override { return true; }
    void prepare() override { forget_heap_pages(); }

    /// The original also marks the start here, and so takes this thread's first block outside the
    /// profiled code. That would hide the one refill that a sample has.
    void start(RefillObserver* refill_observer) override {
        observer = refill_observer;
        enabled = true;
    }

    void stop() override {
        enabled = false;
        const std::lock_guard lock{registry_mutex};
        for (const std::shared_ptr<Blocks>& blocks : registry) {
            std::vector<Event>& events = threads_.emplace_back();
            for (std::vector<Event>& block : *blocks) {
                events.insert(events.begin(), std::make_move_iterator(block.begin()),
                              std::make_move_iterator(block.end()));
            }
            blocks->clear();
        }
    }

    [[nodiscard]] Recorded inspect() const override {
        Recorded recorded;
        for (const std::vector<Event>& events : threads_) {
            std::size_t open = 0;
            for (const Event& event : events) {
                if (event.kind == EventKind::push) {
                    ++open;
                } else if (event.kind == EventKind::pop && open > 0) {
                    --open;
                    ++recorded.ranges;
                }
            }
            recorded.bytes += std::span{events}.size_bytes();
            const std::size_t unused = (block_events - events.size() % block_events) % block_events;
            recorded.unused_share += static_cast<double>(unused) / block_events;
        }
        return recorded;
    }

    void release() override { threads_.clear(); }

    static void pop() {
        if (enabled) {
            record(EventKind::pop, "");
        }
    }

private:
    using Blocks = std::forward_list<std::vector<Event>>;
    static constexpr std::size_t block_events = (std::size_t{16} << 20) / sizeof(Event);

    struct Probe : scenarios::WithoutLinks {
        template <class Body>
        void range(const Name& name, Body body) {
            if (enabled) {
                record(EventKind::push, detail::label_of(name).data);
            }
            const scenarios::PopAtExit<Profiler> pop;
            body();
        }
    };

    [[gnu::noinline]] static void record(EventKind kind, typename Event::Text name) {
        static thread_local std::shared_ptr<Blocks> blocks;
        static thread_local std::uint16_t thread = 0;
        if (blocks == nullptr) {
            const std::lock_guard lock{registry_mutex};
            thread = static_cast<std::uint16_t>(registry.size());
            blocks = registry.emplace_front(std::make_shared<Blocks>());
        }
        if (blocks->empty() || blocks->front().size() == block_events) {
            add_block(*blocks);
        }
        blocks->front().emplace_back(kind, std::move(name), thread, Clock::now());
    }

    static void add_block(Blocks& blocks) {
        constexpr std::size_t bytes = block_events * sizeof(Event);
        if (observer != nullptr) {
            observer->refill_begins();
        }
        std::vector<Event>& block = blocks.emplace_front();
        block.reserve(block_events);
        if constexpr (touches_pages) {
            detail::touch_by_reading({reinterpret_cast<std::byte*>(block.data()), bytes});
        }
        if (observer != nullptr) {
            observer->refill_ends(bytes);
        }
    }

    static inline bool enabled = false;
    static inline RefillObserver* observer = nullptr;
    static inline std::mutex registry_mutex;
    static inline std::list<std::shared_ptr<Blocks>> registry;

    std::vector<std::vector<Event>> threads_;
};

}  // namespace tare::harness::pytorch_2018
