#pragma once

#include "profiler/record/events.hpp"
#include "profiler/record/writer.hpp"

namespace tare::detail {

/// On the writer's thread, in the recording that it has joined.
template <class Value>
void record_extension(const Writer& writer, Extension type, const Value& value) noexcept {
    if (Word* const at = reserve(*writer.channel, *writer.cursor, writer.epoch, Kind::extension,
                                 extension_words<Value> - 1)) {
        writer.cursor->next.store_release(write_extension_payload(at, type, value));
    }
}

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
        record_extension(writer, Extension::own_time, writer.read_clock() - entered_);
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
