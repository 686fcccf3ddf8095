#pragma once

#include <atomic>

#include <tare/detail/cursor.hpp>

namespace tare::detail {

/// A tracer's loan of a channel of the recorder. Each tracer has its own, so that it starts and
/// dumps without disturbing another net or the program's Recording. Channels are reused and never
/// destroyed, since threads' cursors point to them.
class NetChannel {
public:
    NetChannel() = default;
    NetChannel(const NetChannel&) = delete;
    NetChannel& operator=(const NetChannel&) = delete;
    ~NetChannel() { slot_->is_lent = false; }

    [[nodiscard]] Channel& channel() const noexcept { return slot_->channel; }

private:
    struct Slot {
        Channel channel;
        std::atomic<bool> is_lent{true};
        Slot* older = nullptr;
    };

    static Slot* borrow() {
        static constinit std::atomic<Slot*> newest{nullptr};
        for (Slot* slot = newest; slot != nullptr; slot = slot->older) {
            if (!slot->is_lent.exchange(true)) {
                return slot;
            }
        }
        auto* const slot = new Slot;
        while (!newest.compare_exchange_weak(slot->older, slot)) {
        }
        return slot;
    }

    Slot* slot_ = borrow();
};

}  // namespace tare::detail
