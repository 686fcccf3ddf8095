#include "profiler/record/flight_recorder.hpp"

#include <array>
#include <vector>

#include "profiler/record/events.hpp"
#include "profiler/record/page_resource.hpp"

namespace tare::detail {
namespace {

struct OpenRange {
    Ticks start;
    std::string_view name;
};
using OpenRanges = std::pmr::vector<OpenRange>;

void replay(const Block& block, DecodeName decode_name, OpenRanges& open, Losses& losses) {
    for_each_event(block.events(), decode_name, [&](const Event& event) {
        Word ends = ends_range(event.kind) ? 1 : 0;
        for (ends += event.kind == Kind::abandon ? event.value : 0; ends > 0 && !open.empty();
             --ends) {
            open.pop_back();
            ++losses.ranges;
        }
        if (begins_range(event.kind)) {
            open.push_back({event.ticks, event.name});
        } else {
            losses.count(event.kind);
        }
    });
}

Block* write_prologue(const OpenRanges& open, const ThreadIdentity& thread) noexcept {
    constexpr std::size_t header_words = 1 + words_for(sizeof(Ticks)) + 1;
    std::size_t words = 0;
    for (const OpenRange& range : open) {
        words += header_words + InlineCopyNames::words(range.name);
    }
    Block* const block = oversize_block(words);
    if (block != nullptr) {
        block->thread = thread;
        block->used_words = words;
        Word* at = block->begin();
        for (const OpenRange& range : open) {
            at[0] = make_header(Kind::tick, 0);
            store_words(at + 1, range.start);
            at += header_words;
            at[-1] = make_header(Kind::begin_text, 0);
            InlineCopyNames::encode(at, range.name);
            at += InlineCopyNames::words(range.name);
        }
    }
    return block;
}

void discard(BlockList& list, Block* block) noexcept {
    if (block != nullptr) {
        list.unlink(block);
        release_block(block);
    }
}

}  // namespace

bool discard_oldest_block(Session& session) noexcept {
    Block* const oldest = session.sealed.first();
    if (oldest == nullptr) {
        return false;
    }
    Block* earlier = session.prologues.first();
    while (earlier != nullptr && earlier->thread.number != oldest->thread.number) {
        earlier = earlier->next;
    }
    std::array<std::byte, 2048> buffer;
    std::pmr::monotonic_buffer_resource arena{buffer.data(), buffer.size(),
                                              &immortal<PageResource>()};
    OpenRanges open{&arena};
    Losses losses = session.losses;
    try {
        for (const Block* block : {earlier, oldest}) {
            if (block != nullptr) {
                replay(*block, session.setup.decode_name, open, losses);
            }
        }
    } catch (const std::bad_alloc&) {
        return false;
    }
    if (oldest->is_last) {
        losses.ranges += open.size();
    } else if (!open.empty()) {
        Block* const prologue = write_prologue(open, oldest->thread);
        if (prologue == nullptr) {
            return false;
        }
        session.prologues.seal(prologue, prologue->begin() + prologue->used_words);
    }
    session.losses = losses;
    session.bytes -= oldest->bytes;
    discard(session.prologues, earlier);
    discard(session.sealed, oldest);
    return true;
}

}  // namespace tare::detail
