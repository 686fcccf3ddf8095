#include "profiler/model/call_tallier.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace tare::detail {
namespace {

[[gnu::always_inline]] inline void count_call(PathTotals& path, const Span& call,
                                              bool is_recursive) {
    const std::int64_t length_ns = call.end_ns - call.start_ns;
    add_to(path.calls, 1);
    add_to(path.total_ns, length_ns);
    add_to(path.overhead_ns, call.overhead_ns);
    if (!is_recursive) {
        add_to(path.outermost_ns, length_ns);
        add_to(path.outermost_overhead_ns, call.overhead_ns);
    }
    path.max_ns = std::max(path.max_ns, length_ns);
    path.corrected_max_ns = std::max(path.corrected_max_ns, call.corrected_ns());
}

}  // namespace

CallTallier::CallTallier(PlainNames& names, CallTotals totals, std::vector<OpenCall> open)
    : names_{names}, totals_{std::move(totals)}, open_{std::move(open)} {
    for (const PathTotals& path : totals_.paths) {
        add_key({path.parent, names_.id_of(path.name), path.is_asynchronous});
    }
    for (std::size_t index = 0; index < totals_.counters.size(); ++index) {
        counters_[totals_.counters[index].name] = index;
    }
}

void CallTallier::add_key(Key key) {
    // The search is bounded too, for the sake of a damaged file with more paths than the limit.
    std::size_t steps = 0;
    for (std::uint32_t caller = key.parent;
         caller != 0 && !key.is_recursive && ++steps < most_paths;
         caller = keys_[caller - 1].parent) {
        key.is_recursive = keys_[caller - 1].name == key.name;
    }
    paths_[key.packed()] = static_cast<std::uint32_t>(keys_.size());
    keys_.push_back(key);
}

std::uint32_t CallTallier::path_for(Key key) {
    if (const auto known = paths_.find(key.packed()); known != paths_.end()) {
        return known->second;
    }
    if (keys_.size() >= most_paths && key.parent != 0) {
        return path_for({0, key.name, key.is_asynchronous});
    }
    if (keys_.size() >= 2 * most_paths) {
        if (const NameId others = names_.id_of("(other names: too many to keep)");
            key.name != others) {
            return path_for({0, others, key.is_asynchronous});
        }
    }
    totals_.paths.push_back({std::string{names_[key.name]}, key.parent, key.is_asynchronous});
    add_key(key);
    return static_cast<std::uint32_t>(keys_.size() - 1);
}

[[gnu::always_inline]] inline void CallTallier::open_call(NameId name) {
    const Key key{open_.empty() ? 0 : open_.back().path + 1, name};
    std::uint32_t& path = recent_[(key.parent * 31 + name) % recent_.size()];
    if (path >= keys_.size() || keys_[path].packed() != key.packed()) [[unlikely]] {
        path = path_for(key);
    }
    bool is_recursive = keys_[path].is_recursive;
    if (keys_.size() >= most_paths) [[unlikely]] {
        // A path may now lack its callers, so the nearest open calls are searched.
        constexpr std::size_t most_searched = 256;
        is_recursive =
            is_recursive ||
            std::ranges::any_of(
                std::span{open_}.last(std::min(open_.size(), most_searched)),
                [&](const OpenCall& call) { return keys_[call.path].name == keys_[path].name; });
    }
    OpenCall& call = open_.emplace_back();
    call.path = path;
    call.is_recursive = is_recursive;
}

[[gnu::always_inline]] inline void CallTallier::close_call(const Span& range) {
    // No copy of it is made: a wide load would wait for the narrow stores that have just filled it.
    const OpenCall& call = open_.back();
    PathTotals& path = totals_.paths[call.path];
    count_call(path, range, call.is_recursive);
    totals_.unfinished_ranges += range.unfinished ? 1U : 0U;
    const CallTime time = time_of_call(range, call.children);
    if (range.details != nullptr) {
        add_to(totals_.unrecorded_ns, time.unrecorded_ns);
        add_to(path.off_cpu_ns, time.self.off_cpu_ns);
    }
    add_to(path.self_ns, time.self.length_ns);
    add_to(path.self_overhead_ns, time.self.overhead_ns);
    open_.pop_back();
    if (open_.empty()) {
        add_to(totals_.in_ranges_ns, time.whole.length_ns);
    } else {
        open_.back().children.add(time.whole);
    }
}

void CallTallier::begin(NameId name) { open_call(name); }

void CallTallier::end(const Span& range) { close_call(range); }

[[gnu::flatten]] void CallTallier::add(std::span<const BareEvents::Event> events,
                                       std::span<const NameId> names) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): each is written before it is read.
    std::array<std::int64_t, BareEvents::most_events> starts_ns;
    for (std::size_t depth = 0; const auto& [at_ns, name, overhead_ns] : events) {
        if (name != 0) {
            starts_ns[depth++] = at_ns;
            open_call(names[name]);
        } else {
            Span range{0};
            range.start_ns = starts_ns[--depth];
            range.end_ns = at_ns;
            range.overhead_ns = overhead_ns;
            close_call(range);
        }
    }
}

void CallTallier::add_asynchronous(NameId name, const Span& span) {
    const std::uint32_t path = path_for({0, name, true});
    count_call(totals_.paths[path], span, false);
    totals_.unfinished_ranges += span.unfinished ? 1U : 0U;
}

void CallTallier::add_counter(std::string_view name, const CounterTotals& values) {
    auto known = counters_.find(name);
    if (known == counters_.end()) {
        known = counters_.emplace(name, totals_.counters.size()).first;
        totals_.counters.push_back({known->first});
    }
    totals_.counters[known->second].add(values);
}

void CallTallier::add_counter(const Span& mark) {
    add_counter(mark.name, {"", 1, mark.value, mark.value, mark.value, mark.start_ns});
}

CallTotals CallTallier::take_totals() {
    CallTotals taken = std::exchange(totals_, {});
    const std::vector<Key> keys = std::exchange(keys_, {});
    paths_.clear();
    counters_.clear();
    for (std::uint32_t parent = 0; OpenCall & call : open_) {
        call.path = path_for({parent, keys[call.path].name});
        parent = call.path + 1;
    }
    return taken;
}

void CallTallier::add(const CallTotals& more) {
    std::vector<std::uint32_t> own_places{0};
    for (const PathTotals& other : more.paths) {
        const std::uint32_t index =
            path_for({own_places[other.parent], names_.id_of(other.name), other.is_asynchronous});
        own_places.push_back(index + 1);
        for (const auto& [key, member, is_sum] : path_figures) {
            std::int64_t& figure = totals_.paths[index].*member;
            if (is_sum) {
                add_to(figure, other.*member);
            } else {
                figure = std::max(figure, other.*member);
            }
        }
    }
    for (const CounterTotals& counter : more.counters) {
        add_counter(counter.name, counter);
    }
    add_to(totals_.in_ranges_ns, more.in_ranges_ns);
    add_to(totals_.unrecorded_ns, more.unrecorded_ns);
    totals_.unfinished_ranges += more.unfinished_ranges;
}

}  // namespace tare::detail
