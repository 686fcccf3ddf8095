#pragma once

#include <memory>

#include <tare/detail/event.hpp>

#include "profiler/model/trace_source.hpp"
#include "profiler/record/timeline.hpp"

/// A layer records more than names and times, and only it can read that back.
namespace tare::detail {

/// A layer's part in one walk. The walker calls it before the visitor sees the span.
class LayerDecoder {
public:
    LayerDecoder() = default;
    LayerDecoder(const LayerDecoder&) = delete;
    LayerDecoder& operator=(const LayerDecoder&) = delete;
    virtual ~LayerDecoder() = default;

    /// For each range, mark and asynchronous span, with the depth at which it begins. `name` is as
    /// the names strategy encoded it.
    virtual void span_begins(Span& /*span*/, const Word* /*name*/) {}
    virtual void attach(Span& /*innermost*/, Attachment /*type*/, const Word* /*payload*/) {}
    /// After the thread's last range. The layer may give the visitor threads of its own here.
    virtual void thread_ends(const ThreadInfo& /*thread*/) {}
};

/// What a layer keeps with a recording.
class Layer {
public:
    [[nodiscard]] virtual std::unique_ptr<LayerDecoder> make_decoder(
        const Timeline& timeline, TraceVisitor& visitor) const = 0;

protected:
    ~Layer() = default;
};

/// For an attachment that any recording may hold, and that is decoded from its payload alone.
/// `process_rank` is 0 if none is known.
using DecodeAttachment = void (*)(Span& innermost, const Word* payload, int process_rank);

/// A layer calls this as it is loaded.
void decode_in_every_walk(Attachment type, DecodeAttachment decode) noexcept;

}  // namespace tare::detail
