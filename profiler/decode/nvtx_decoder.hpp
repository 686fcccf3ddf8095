#pragma once

#include "profiler/decode/layer.hpp"
#include "profiler/decode/nvtx_label.hpp"
#include "profiler/decode/nvtx_message.hpp"

namespace tare::detail {

/// Reads back what the collector records beyond names and times.
class MessageDecoder : public LayerDecoder {
public:
    explicit MessageDecoder(const Timeline& timeline) : timeline_{timeline} {}

    void span_begins(Span& span, const Word* name) override {
        const SplitLabel label{span.name};
        const NameId domain = MessageNames::domain_of(name);
        label.describe(span, domain != 0 ? interned_text(domain) : "");
        span.name = label.name;
    }

    void attach(Span& range, Attachment type, const Word* payload) override {
        if (type == Attachment::popped_early) {
            range.ended_early = true;
            range.end_ns = timeline_.nanoseconds(PoppedEarlyPayload::decode(payload));
        }
    }

private:
    const Timeline& timeline_;
};

}  // namespace tare::detail
