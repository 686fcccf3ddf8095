#pragma once

#include "profiler/record/events.hpp"
#include "profiler/record/writer.hpp"

namespace tare::detail {

/// Records the time from construction to destruction as tare's overhead, which is subtracted from
/// the open ranges. It does nothing unless the cursor is in a recording that is calibrated.
class OwnTime {
public:
    OwnTime(Cursor& cursor, Epoch epoch) noexcept : cursor_{cursor}, epoch_{epoch} {
        if (is_recorded()) {
            entered_ = writer_of(cursor).read_clock();
        }
    }
    OwnTime(const OwnTime&) = delete;
    OwnTime& operator=(const OwnTime&) = delete;

    ~OwnTime() {
        if (entered_ == 0 || !is_recorded()) {
            return;
        }
        const Writer& writer = writer_of(cursor_);
        const Ticks ticks = writer.read_clock() - entered_;
        if (Word* const at = reserve(*writer.channel, cursor_, epoch_, Kind::extension,
                                     extension_words<Ticks> - 1)) {
            cursor_.next.store_release(write_extension_payload(at, Extension::own_time, ticks));
        }
    }

private:
    [[nodiscard]] bool is_recorded() const noexcept {
        return epoch_ != off && cursor_.epoch() == epoch_ &&
               writer_of(cursor_).run_probe != nullptr;
    }

    Cursor& cursor_;
    Epoch epoch_;
    Ticks entered_ = 0;
};

}  // namespace tare::detail
