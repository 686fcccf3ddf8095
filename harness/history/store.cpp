#include "harness/history/store.hpp"

#include <algorithm>
#include <deque>
#include <future>

#include <fmt/format.h>

#include "harness/runs/text_file.hpp"
#include "harness/system/files.hpp"

namespace tare::harness {
namespace {

namespace fs = std::filesystem;

/// Parsing is most of the time that a long history takes, so this many files are parsed at once.
constexpr std::size_t files_in_flight = 4;

/// Gives `take` what each file holds, in the order of their names. Returns how many were sound.
template <class Stored, class Take>
std::size_t read_each(const fs::path& folder, Stored (*parse)(std::string_view), const Take& take,
                      std::vector<std::string>& warnings) {
    std::vector<fs::path> files;
    if (std::error_code absent; is_directory(folder, absent)) {
        std::ranges::copy_if(fs::directory_iterator{folder}, std::back_inserter(files),
                             [](const fs::path& file) { return file.extension() == ".json"; });
    }
    std::ranges::sort(files);
    std::size_t sound = 0;
    std::deque<std::future<Stored>> parsed;
    auto unread = files.begin();
    for (const fs::path& file : files) {
        for (; unread != files.end() && parsed.size() < files_in_flight; ++unread) {
            parsed.push_back(
                std::async([parse, unread] { return parse(read_text_file(*unread)); }));
        }
        try {
            take(parsed.front().get());
            ++sound;
        } catch (const std::runtime_error& error) {
            warnings.push_back(fmt::format("{} is damaged, and is left out: {}.",
                                           (folder.filename() / file.filename()).string(),
                                           error.what()));
        }
        parsed.pop_front();
    }
    return sound;
}

bool is_sound(const fs::path& record) {
    try {
        parse_record(read_text_file(record));
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

}  // namespace

bool Store::add(const Record& record) const {
    // A job that is run again may give the same run another date.
    Record undated = record;
    if (!record.commit.empty()) {
        undated.date = undated.measured = {};
    }
    // And it may spell the commit at another length than the run does.
    const std::string own = fact_in(record.context, context_key::commit);
    if (!own.empty() && !record.commit.empty() &&
        (own.starts_with(record.commit) || record.commit.starts_with(own))) {
        undated.commit = own;
    }
    const fs::path path =
        folder_ / "runs" /
        fmt::format("{}-{}.json",
                    record.commit.empty() ? "unknown" : file_name_for(undated.commit, 12),
                    digest_of(format_record(undated)));
    if (is_sound(path)) {
        return false;
    }
    write_file(path, format_record(record));
    return true;
}

void Store::add(const Acceptance& acceptance) const {
    const std::string text = format_acceptance(acceptance);
    write_file(folder_ / "accepted" /
                   fmt::format("{}-{}.json", file_name_for(acceptance.name, 60), digest_of(text)),
               text);
}

void Store::read_records(const std::function<void(Record)>& take,
                         std::vector<std::string>& warnings) const {
    if (read_each(folder_ / "runs", parse_record, take, warnings) == 0) {
        throw std::runtime_error{
            fmt::format("{}: {}", folder_.string(),
                        warnings.empty() ? "there is no history here. tare history add starts one"
                                         : warnings.back())};
    }
}

std::vector<Acceptance> Store::read_acceptances(std::vector<std::string>& warnings) const {
    std::vector<Acceptance> all;
    read_each(
        folder_ / "accepted", parse_acceptance,
        [&](Acceptance each) { all.push_back(std::move(each)); }, warnings);
    return all;
}

}  // namespace tare::harness
