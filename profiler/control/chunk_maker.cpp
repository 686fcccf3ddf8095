#include "profiler/control/chunk_maker.hpp"

#include "profiler/formats/chunks.hpp"
#include "profiler/record/call_tree_log.hpp"

namespace tare::detail {

using native::ChunkType;

ThreadInfo ChunkMaker::info_of(const ThreadIdentity& thread, std::uint32_t system_thread) const {
    const std::string given = name_of_thread_ ? name_of_thread_(thread.number) : "";
    return {.number = thread.number,
            .name = given.empty() ? thread.name.data() : given,
            .system_thread = system_thread};
}

void ChunkMaker::add_thread(const ThreadInfo& thread) {
    if (const auto [known, is_new] = thread_names_.try_emplace(thread.number);
        is_new || known->second != thread.name) {
        known->second = thread.name;
        native::append_chunk(chunks_, ChunkType::thread, thread.number, thread);
    }
}

std::uint32_t ChunkMaker::add(const Piece& piece) {
    add_thread(info_of(piece.thread, piece.block->system_thread));
    const Block& block = *piece.block;
    const auto [bytes, ranges] = packer_.pack(piece.events);
    native::append_chunk(
        chunks_, block.content == Content::prologue ? ChunkType::prologue : ChunkType::block,
        piece.thread.number, block.sequence, bytes);
    if (block.is_last) {
        thread_names_.erase(piece.thread.number);
    }
    return ranges;
}

void ChunkMaker::add(const ThreadCounts& thread) {
    add_thread(info_of(thread.identity, 0));
    const std::uint32_t lane = thread.identity.number;
    for (std::uint32_t index = 0; const NodeCounts& node : thread.nodes) {
        const std::string_view text = node.name_id == 0 ? node.name : std::string_view{};
        const NodeEntry entry{.index = index,
                              .parent = static_cast<std::int32_t>(node.parent),
                              .name = node.name_id,
                              .text_bytes = static_cast<std::uint32_t>(text.size()),
                              .calls = node.calls,
                              .self_ns = index == 0 ? thread.unsampled_ns : node.self_ns,
                              .squared_ns = node.squared_ns,
                              .off_cpu_ns = node.off_cpu_ns};
        Word* const at = room_for_entry(words_for(NodeEntry::bytes_with(entry.text_bytes)),
                                        ChunkType::call_tree, lane);
        store_words(at, entry);
        text.copy(reinterpret_cast<char*>(at) + sizeof(entry), text.size());
        ++index;
    }
    add_entries(ChunkType::call_tree, lane);
}

void ChunkMaker::add_context(const native::Progress& progress) {
    // Call sites first, so that the names include the sites' names.
    const CallSite* const latest = latest_call_site();
    for (const NameId last = interned_names(); names_ < last;) {
        const std::string_view text = interned_text(++names_);
        native::write_entry(room_for_entry(native::words_of_name_entry(text), ChunkType::names, 0),
                            names_, text, hook_of(names_));
    }
    for (const CallSite* site = latest; site != latest_site_; site = site->earlier) {
        native::write_entry(room_for_entry(native::words_of_call_site_entry, ChunkType::names, 0),
                            *site);
    }
    latest_site_ = latest;
    add_entries(ChunkType::names, 0);
    native::append_chunk(chunks_, ChunkType::progress, 0, 0, native::bytes_of(progress));
}

Word* ChunkMaker::room_for_entry(std::size_t words, ChunkType type, std::uint32_t lane) {
    constexpr std::size_t usual_chunk_words = std::size_t{1} << 18;
    if (entries_.size() >= usual_chunk_words) {
        add_entries(type, lane);
    }
    entries_.resize(entries_.size() + words);
    return &entries_[entries_.size() - words];
}

void ChunkMaker::add_entries(ChunkType type, std::uint32_t lane) {
    if (!entries_.empty()) {
        native::append_chunk(
            chunks_, type, lane, 0,
            {reinterpret_cast<char*>(entries_.data()), entries_.size() * sizeof(Word)});
        entries_.clear();
    }
}

void ChunkMaker::start_over() {
    chunks_.clear();
    entries_.clear();
    thread_names_.clear();
    names_ = 0;
    latest_site_ = nullptr;
}

}  // namespace tare::detail
