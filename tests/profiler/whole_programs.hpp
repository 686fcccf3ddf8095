#pragma once

#include <algorithm>
#include <string>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "tests/shell.hpp"

/// For tests that record whole programs.
namespace tare::test {

#ifdef __SANITIZE_THREAD__
inline constexpr bool has_thread_sanitizer = true;
#else
inline constexpr bool has_thread_sanitizer = false;
#endif
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
inline constexpr bool has_sanitizer = true;
#else
inline constexpr bool has_sanitizer = false;
#endif

inline std::ptrdiff_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

class WholePrograms : public testing::Test {
protected:
    [[nodiscard]] Result run(const std::string& script) const {
        return shell(scratch, "ulimit -c 0; streaming=" + in_quotes(TARE_STREAMING_HOST) +
                                  "load=" + in_quotes(TARE_LOAD_HOST) +
                                  "unruly=" + in_quotes(TARE_UNRULY_HOST) +
                                  "older_kernel=" + in_quotes(TARE_OLDER_KERNEL) + "\n" + script);
    }

    [[nodiscard]] Summary summary(const std::string& name = "t.tare") const {
        return summarize(load_trace(scratch / name));
    }

    [[nodiscard]] std::uint64_t calls(const std::string& range,
                                      const std::string& name = "t.tare") const {
        const Summary all = summary(name);
        const auto row = std::ranges::find(all.rows, range, &SummaryRow::name);
        return row != all.rows.end() ? row->calls : 0;
    }

    /// The names of the files that begin so.
    [[nodiscard]] std::vector<std::string> files(const std::string& start) const {
        std::vector<std::string> names;
        for (const auto& file : std::filesystem::directory_iterator{scratch / ""}) {
            if (const std::string name = file.path().filename(); name.starts_with(start)) {
                names.push_back(name);
            }
        }
        std::ranges::sort(names);
        return names;
    }

    Scratch scratch;
};

}  // namespace tare::test
