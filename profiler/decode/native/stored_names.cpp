#include "profiler/decode/native/stored_names.hpp"

#include <cstring>

namespace tare::detail::native {

void StoredNames::add_entries(std::string_view bytes) {
    const auto word = [&](std::size_t index) {
        Word value = unwritten;
        if ((index + 1) * sizeof(Word) <= bytes.size()) {
            std::memcpy(&value, &bytes[index * sizeof(Word)], sizeof(Word));
        }
        return value;
    };
    while (word(0) != unwritten) {
        const bool is_name = word(0) != 0;
        const Word length = word(1) & max_value;
        const std::size_t words = is_name ? 2 + words_for(length) : words_of_call_site_entry;
        if (words * sizeof(Word) > bytes.size()) {
            return;
        }
        if (is_name) {
            add_name(word(0), bytes.substr(2 * sizeof(Word), length),
                     static_cast<Hook>(word(1) >> value_bits));
        } else {
            add_call_site({word(1), word(2), word(3)});
        }
        bytes.remove_prefix(words * sizeof(Word));
    }
}

void StoredNames::add_name(NameId stored_id, std::string_view text, Hook hook) {
    constexpr NameId most_names = NameId{1} << 24U;  // As many as a name table holds.
    if (stored_id < most_names) {
        own_ids_.resize(std::max<std::size_t>(own_ids_.size(), stored_id + 1));
        own_ids_[stored_id] = intern_for(hook, text).id;
    }
}

void StoredNames::add_own_names() {
    for (const NameId last = interned_names(); own_ids_.size() <= last;) {
        own_ids_.push_back(static_cast<NameId>(own_ids_.size()));
    }
}

std::vector<NameUse> StoredNames::call_sites() const {
    std::vector<NameUse> uses;
    std::size_t bytes = 0;
    for (CallSite site : sites_) {
        translate(site.name);
        translate(site.file);
        if (site.name != 0 && site.file != 0 && bytes <= most_call_site_bytes) {
            const std::string_view name = interned_text(site.name);
            const std::string_view file = interned_text(site.file);
            bytes += name.size() + file.size();
            uses.push_back({std::string{name}, {std::string{file}, site.line}});
        }
    }
    put_in_order(uses);
    return uses;
}

}  // namespace tare::detail::native
