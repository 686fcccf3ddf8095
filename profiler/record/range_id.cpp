#include <tare/ranges.hpp>

#include "profiler/record/events.hpp"

namespace tare {
namespace {

using detail::Attachment;

struct IdNumberPayload : detail::AttachmentPayload<Attachment::id_number, std::uint64_t> {
    static detail::BackEndEvent back_end_event(Key /*id*/) noexcept {
        return {.is_range_id = true};
    }
};

struct IdTextPayload : detail::InlineCopyNames {
    static void encode(detail::Word* out, Key id) noexcept {
        out[-1] = attachment_header(Attachment::id_text, words(id));
        InlineCopyNames::encode(out, id);
    }
    static detail::BackEndEvent back_end_event(Key /*id*/) noexcept {
        return {.is_range_id = true};
    }
};

}  // namespace

void set_range_id(std::uint64_t id) noexcept {
    if (detail::Shipped::is_live()) {
        detail::Shipped::emit_in_any<detail::Kind::attachment, IdNumberPayload>(id);
    }
}

void set_range_id(std::string_view id) noexcept {
    constexpr std::size_t most_bytes = 255;
    if (detail::Shipped::is_live()) {
        detail::Shipped::emit_in_any<detail::Kind::attachment, IdTextPayload>(
            id.substr(0, most_bytes));
    }
}

}  // namespace tare
