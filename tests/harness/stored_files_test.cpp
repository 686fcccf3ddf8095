// Damage to the files that tare itself stores. Any exception but the reader's own, a crash or a
// hang fails.

#include <functional>
#include <random>

#include <gmock/gmock.h>

#include "harness/history/stored_formats.hpp"
#include "harness/runs/budget_file.hpp"
#include "tests/scratch.hpp"

namespace tare::harness {
namespace {

void expect_loaded_or_refused(const std::filesystem::path& fixture,
                              const std::function<void(const std::string&)>& read) {
    constexpr int rounds = 500;
    const std::string whole = test::read_file(
        is_directory(fixture) ? *std::filesystem::directory_iterator{fixture} : fixture);
    const std::array pieces{"", "[]", "{}", "\"", "-", ",", "0", "9e99", "null"};
    std::mt19937 random{1};
    int loaded = 0;
    for (int round = 0; round < rounds; ++round) {
        std::string text = whole;
        const std::size_t at = random() % text.size();
        const std::size_t length = random() % 6;
        try {
            read(text.replace(at, length, pieces.at(random() % pieces.size())));
            ++loaded;
        } catch (const std::runtime_error& error) {
            ASSERT_STRNE(error.what(), "");
        }
    }
    EXPECT_TRUE(loaded > 0 && loaded < rounds) << fixture << ": " << loaded;
}

TEST(StoredFiles, DamagedRecordsAndAcceptancesLoadOrAreRefused) {
    expect_loaded_or_refused(test::fixture("history_format_1/runs"), parse_record);
    expect_loaded_or_refused(test::fixture("history_format_2/runs"), parse_record);
    expect_loaded_or_refused(test::fixture("history_format_1/accepted"), parse_acceptance);
}

TEST(StoredFiles, DamagedBudgetsLoadOrAreRefused) {
    const test::Scratch scratch;
    for (const char* name : {"budgets_format_1.json", "budgets_format_2.json"}) {
        expect_loaded_or_refused(test::fixture(name), [&](const std::string& text) {
            read_budgets(scratch.write("budgets.json", text));
        });
    }
}

}  // namespace
}  // namespace tare::harness
