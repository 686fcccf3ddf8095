// pprof's format is a protocol buffer, which its profile.proto defines. It needs only numbers and
// nested messages, which the packer of `.tare` spells in the same way.

#include <algorithm>
#include <map>
#include <ranges>
#include <span>

#include "profiler/base/plain_text.hpp"
#include "profiler/formats/packer.hpp"
#include "profiler/formats/writers.hpp"
#include "profiler/model/path_times.hpp"
#include "profiler/model/summarize.hpp"
#include "profiler/model/summary_warnings.hpp"

namespace tare::detail {
namespace {

/// The fields of the message Profile.
enum class ProfileField : std::uint8_t {
    sample_type = 1,
    sample,
    mapping,
    location,
    function,
    string_table,
    time_nanos = 9,
    duration_nanos,
    comment = 13,
    default_sample_type,
};

/// Writes the fields of a profile as they come, since their order is free.
class ProfileWriter {
public:
    explicit ProfileWriter(const Sink& sink) : sink_{sink} {
        text_id("");
        // Its flags tell pprof that the names, files and lines are here, so it seeks no binary.
        put_message(ProfileField::mapping, [&] {
            for (const unsigned field : {1U, 7U, 8U, 9U}) {
                put(field, 1);
            }
        });
    }

    void put(auto field, std::integral auto number) {
        out_.put_number(static_cast<std::uint64_t>(field) << 3U);
        out_.put_number(static_cast<std::uint64_t>(number));
    }

    std::uint64_t text_id(std::string_view text) {
        const std::size_t known = texts_.size();
        const NameId id = texts_.id_of(text);
        if (id > known) {
            put_key_with_length(ProfileField::string_table);
            out_(printable(text));
        }
        return id - 1;
    }

    void add_sample_type(std::string_view type, std::string_view unit) {
        put_numbers_as_message(ProfileField::sample_type, {text_id(type), text_id(unit)});
    }

    /// Adds a function and its one location. Returns the id of both.
    std::uint64_t add_function(std::string_view name, const SourceLine& source) {
        const std::uint64_t id = ++functions_;
        // With no system name, pprof leaves the name as it is.
        put_numbers_as_message(
            ProfileField::function,
            {id, text_id(name.empty() ? "(unnamed)" : name), 0, text_id(source.file), source.line});
        put_message(ProfileField::location, [&] {
            put(1, id);
            put(2, 1);
            put_numbers_as_message(4, {id, source.line});
        });
        return id;
    }

    /// `stack` has the innermost function first.
    void add_sample(std::span<const std::uint64_t> stack, std::span<const std::int64_t> values) {
        put_message(ProfileField::sample, [&] {
            put_list(1, stack);
            put_list(2, values);
        });
        if (out_.bytes().size() >= piece_bytes) {
            flush();
        }
    }

    void flush() {
        sink_(out_.bytes());
        out_.clear();
    }

private:
    void put_key_with_length(auto field) {
        out_.put_number(static_cast<std::uint64_t>(field) << 3U | 2U);
    }
    void put_message(auto field, auto write) {
        put_key_with_length(field);
        out_.put_with_length(write);
    }
    /// A message whose fields, from 1 on, are those numbers.
    void put_numbers_as_message(auto field, std::initializer_list<std::uint64_t> numbers) {
        put_message(field, [&] {
            for (unsigned inner = 0; const std::uint64_t number : numbers) {
                put(++inner, number);
            }
        });
    }
    void put_list(unsigned field, const auto& numbers) {
        put_message(field, [&] {
            for (const auto number : numbers) {
                out_.put_number(static_cast<std::uint64_t>(number));
            }
        });
    }

    const Sink& sink_;
    native::Packer out_;
    TextIds texts_;
    std::uint64_t functions_ = 0;
};

/// Each path's value of one sample type.
struct SampleType {
    const char* name;
    const char* unit;
    std::vector<std::int64_t> values;
};

std::vector<SampleType> sample_types_of(const PathTree& tree, const TraceFacts& facts) {
    const auto each = [&](auto member) {
        std::vector<std::int64_t> values(tree.paths().size());
        std::ranges::transform(tree.paths(), values.begin(), [&](const CallPath& path) {
            return static_cast<std::int64_t>(path.*member);
        });
        return values;
    };
    std::vector<SampleType> types{
        {"calls", "count", each(&CallPath::calls)},
        {"time", "nanoseconds", self_times_as_by_name(tree.paths(), facts.calibration)},
        {"raw", "nanoseconds", self_times(tree.paths(), std::nullopt)}};
    if (std::ranges::any_of(tree.paths(), &CallPath::asynchronous_ns)) {
        types.push_back({"asynchronous", "nanoseconds", each(&CallPath::asynchronous_ns)});
    }
    if (!tree.functions().empty()) {
        types.push_back({"cpu", "nanoseconds", std::vector<std::int64_t>(tree.paths().size())});
    }
    return types;
}

/// Adds a function for each name, at its first call site, so that its id is the name's.
void add_names(const PlainNames& names, const TraceFacts& facts, ProfileWriter& profile) {
    const auto sources = sources_by_name(facts);
    for (NameId name = 1; name <= names.size(); ++name) {
        const auto source = sources.find(std::string{names[name]});
        profile.add_function(names[name],
                             source != sources.end() ? source->second.front() : SourceLine{});
    }
}

void add_ranges_to(std::vector<std::uint64_t>& stack, const PathTree& tree, std::uint32_t path) {
    for (; path != 0; path = tree.paths()[path].parent) {
        stack.push_back(tree.paths()[path].name);
    }
}

/// They have only the last sample type, so that the others stay those of the ranges.
void add_function_samples(const PathTree& tree, std::size_t types, ProfileWriter& profile) {
    std::map<std::string_view, std::uint64_t> ids;
    std::vector<std::int64_t> values(types);
    for (const auto& [path, stacks] : tree.functions()) {
        for (const auto& [functions, time_ns] :
             path != 0 ? stacks_within_range(stacks, INT64_MAX) : stacks) {
            std::vector<std::uint64_t> stack;
            for (const std::string_view function : functions_in(functions)) {
                std::uint64_t& id = ids[function];
                stack.push_back(id != 0 ? id : id = profile.add_function(function, {}));
            }
            std::ranges::reverse(stack);
            add_ranges_to(stack, tree, path);
            values.back() = time_ns;
            profile.add_sample(stack, values);
        }
    }
}

}  // namespace

void write_pprof_profile(const TraceSource& trace, const Sink& sink) {
    PathTree tree{readable_depths};
    const TraceFacts facts = trace.visit(tree);
    const std::vector<SampleType> types = sample_types_of(tree, facts);
    ProfileWriter profile{sink};
    for (const SampleType& type : types) {
        profile.add_sample_type(type.name, type.unit);
    }
    const bool has_only_functions = tree.paths().size() == 1 && !tree.functions().empty();
    profile.put(ProfileField::default_sample_type,
                profile.text_id(has_only_functions ? "cpu" : "time"));
    profile.put(ProfileField::time_nanos,
                facts.start_unix_ns + static_cast<std::uint64_t>(facts.cut_from_ns));
    profile.put(ProfileField::duration_nanos,
                std::max<std::int64_t>(0, facts.duration_ns - facts.cut_from_ns));
    Summary summary;
    copy_facts(facts, summary);
    for (const std::string& warning : warnings_of(summary)) {
        profile.put(ProfileField::comment, profile.text_id("warning: " + warning));
    }
    add_names(tree.names(), facts, profile);

    std::vector<std::uint64_t> stack;
    std::vector<std::int64_t> values(types.size());
    for (std::uint32_t path = 1; path < tree.paths().size(); ++path) {
        stack.clear();
        add_ranges_to(stack, tree, path);
        std::ranges::transform(types, values.begin(),
                               [path](const SampleType& type) { return type.values[path]; });
        profile.add_sample(stack, values);
    }
    add_function_samples(tree, types.size(), profile);
    profile.flush();
}

}  // namespace tare::detail
