#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace tare::detail {

/// Finds a call path in a list by its `parent` and its `name`. Every call takes the same list,
/// whose first path is the root.
class PathIndex {
public:
    /// Returns the root, 0, if there is no such path.
    template <class Path>
    [[nodiscard, gnu::always_inline]] std::uint32_t find(const std::vector<Path>& paths,
                                                         std::uint32_t parent,
                                                         std::uint64_t name) const {
        return slots_[slot_for(paths, parent, name)];
    }

    /// Call this after each path that is appended to the list. Returns that path's place.
    template <class Path>
    std::uint32_t add_last(const std::vector<Path>& paths) {
        const auto last = static_cast<std::uint32_t>(paths.size() - 1);
        std::uint32_t first = last;
        if (2 * std::size_t{last} > slots_.size()) {
            slots_.assign(2 * slots_.size(), 0);
            first = 1;
        }
        for (std::uint32_t path = first; path <= last; ++path) {
            slots_[slot_for(paths, paths[path].parent, paths[path].name)] = path;
        }
        return last;
    }

    void clear() { std::ranges::fill(slots_, 0); }

private:
    /// The slot that holds that path, or the free one that would.
    template <class Path>
    [[nodiscard, gnu::always_inline]] std::size_t slot_for(const std::vector<Path>& paths,
                                                           std::uint32_t parent,
                                                           std::uint64_t name) const {
        constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
        for (std::size_t hash = (std::uint64_t{parent} << 20U ^ name) * golden_ratio >> 32U;;
             ++hash) {
            const std::size_t slot = hash & (slots_.size() - 1);
            const std::uint32_t path = slots_[slot];
            if (path == 0 || (paths[path].name == name && paths[path].parent == parent)) {
                return slot;
            }
        }
    }

    /// An open-addressed table of paths, whose size is a power of two. 0 is free.
    std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64);
};

}  // namespace tare::detail
