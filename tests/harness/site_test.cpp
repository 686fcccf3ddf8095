// The history's site, in a real browser.

#include "harness/report/site/site.hpp"

#include <memory>

#include <gmock/gmock.h>

#include "harness/system/files.hpp"
#include "tests/harness/browser.hpp"
#include "tests/harness/made_up_run.hpp"

namespace tare::harness {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* markup_variant = "f<int><img src=x onerror=alert(1)><!--<script>";

Date day_of(int night) {
    return std::chrono::sys_days{std::chrono::year{2026} / 1 / 1} + std::chrono::days{night};
}

/// tsc is cheapest until its overhead rises by 60% on night 20, where chrono takes over. On night
/// 10 chrono takes three times as long, for once. The last variant's regression on night 30 is
/// accepted.
std::vector<Entry> clock_rows(int night) {
    std::vector<Entry> rows;
    for (const std::string scenario : {"/deep_wide", "/deep_wide_2", "/empty"}) {
        const auto add = [&](const std::string& variant, double overhead, double step) {
            rows.push_back(
                test::clock_row(("clock/" + variant).append(scenario).append(name_suffix), overhead,
                                step, step < 100 ? 150 : 0));
        };
        add("tsc", night < 20 ? 25 : 40, 1);
        add("tsc_fenced", 50, 1);
        add("chrono", night == 10 ? 96 : 32, 1);
        add("coarse", 8, 4e6);
        add(markup_variant, night < 30 ? 60 : 90, 1);
    }
    return rows;
}

/// Night 5 is of a second machine, and night 7 failed its self-check.
History clock_history(int nights) {
    HistoryBuilder builder;
    for (int night = 0; night < nights; ++night) {
        Results results{
            {{context_key::format, "2"}, {context_key::cpu_model, night == 5 ? "Alpha" : "Zeta"}},
            clock_rows(night),
            {}};
        if (night == 7) {
            results.entries.push_back(test::failed_check());
        }
        builder.add(make_record({results}, "c0de" + std::to_string(1000 + night),
                                format_date(day_of(night))));
    }
    History history = std::move(builder).finish();
    for (const Series& series : history.series) {
        if (series.name.find(markup_variant) != std::string::npos) {
            history.acceptances.push_back(
                {series.name, "c0de1030", day_of(30), 0.5, "Safer </script> so"});
        }
    }
    return history;
}

class Site : public testing::Test {
protected:
    void SetUp() override {
        if (!test::Browser::is_installed()) {
            GTEST_SKIP() << "Chromium is not installed";
        }
        browser_ = std::make_unique<test::Browser>();
    }

    void TearDown() override {
        if (browser_) {
            EXPECT_THAT(browser_->errors(), IsEmpty());
        }
    }

    test::Browser& open(int nights, const std::string& query = "") {
        const History history = clock_history(nights);
        write_site(Review{history, 0.03, {{"clock/tsc/empty", "overhead_ns", 30}}}, "",
                   [&](const std::string& path, const std::string& text) {
                       write_file(folder / path, text);
                   });
        browser_->open("file://" + folder / "index.html" + query);
        return *browser_;
    }

    std::string text_of(const std::string& selector) {
        return browser_->wait_for("seen('" + selector + "')[0]?.innerText");
    }

    std::vector<std::string> graphs() {
        return browser_->evaluate("seen('figcaption > :first-child').map(it => it.innerText)");
    }

    void retype(const std::string& text) {
        browser_->click("h1");
        browser_->click("#filter", 0.1);
        browser_->evaluate("document.activeElement.select()");
        browser_->type(text);
    }

    test::Scratch folder;
    std::unique_ptr<test::Browser> browser_;
};

TEST_F(Site, APhonesFirstScreenHasTheCauseTheAcceptanceAndTheDistrustedRun) {
    browser_->become_phone();
    test::Browser& page = open(40);
    const std::string first_screen = page.evaluate(
        "seen('h1, h3, p, .machines').filter(it => it.getBoundingClientRect().top < innerHeight - "
        "16)"
        ".map(it => it.textContent).join('|')");
    EXPECT_THAT(first_screen,
                AllOf(HasSubstr("1 open regression|"), HasSubstr("|ZetaAlpha|"),
                      HasSubstr("Slower since c0de1020"), HasSubstr("on Zeta"),
                      HasSubstr("+60.0%clock/tsc/deep_wide overhead 25.0 ns to 40.0 ns"),
                      HasSubstr("breaks 1 budget"), HasSubstr("Because: Safer </script> so"),
                      HasSubstr("Distrusted: the times of the run of 2026-01-08")));
    EXPECT_EQ(page.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(13, 17, 23)");
    EXPECT_EQ(page.evaluate("document.images.length"), 0);

    page.tap(".chart > svg", 0.01);
    EXPECT_THAT(text_of(".readout"),
                AllOf(HasSubstr("2026-01-01 · c0de1000 · Zeta"), HasSubstr("tsc\n1.25×, 25 ns")));
    page.tap(".readout button:last-child");
    page.wait_for("seen('.readout')[0].innerText.includes('2026-01-02 · c0de1001')");
    EXPECT_EQ(page.evaluate("document.documentElement.scrollWidth"), 360);
    EXPECT_GE(page.evaluate(
                  "Math.min(...seen('.chart text').map(it => it.getBoundingClientRect().height))"),
              12);
}

TEST_F(Site, StrategiesShareAGraphBesideTheirTablesAndTheCheapestIsDated) {
    test::Browser& page = open(40);
    page.hover(".strategies .chart > svg", 0.999);
    EXPECT_EQ(page.evaluate("seen('.strategies')[0].querySelectorAll('.chart > svg .line').length"),
              5);
    EXPECT_THAT(
        text_of(".scenario"),
        AllOf(
            HasSubstr(
                "chrono is cheapest, since c0de1020 of 2026-01-21. Before that, tsc was cheaper."),
            HasSubstr("coarse (cannot time short ranges)"), HasSubstr("error %"),
            HasSubstr(markup_variant), HasSubstr("2026-02-09 · c0de1039 · Zeta")));
    page.hover(".strategies .chart > svg", 0.01);
    EXPECT_THAT(text_of(".readout"), HasSubstr("c0de1000"));

    page.evaluate("document.getElementById('machine').focus()");
    page.press("End", 35);
    page.wait_for("location.search == '?machine=Alpha'");
    page.hover(".strategies .chart > svg", 0.5);
    page.wait_for("seen('.readout')[0].innerText.includes('c0de1005 · Alpha')");
}

TEST_F(Site, KeysReadEveryNightAndAWildOneIsMarked) {
    test::Browser& page = open(40, "?filter=clock/chrono/empty");
    page.click("#filter");
    page.wait_for("seen('.chart > svg').length == 1");
    for (int presses = 0; presses < 9 && page.evaluate("document.activeElement.role") != "slider";
         ++presses) {
        page.press("Tab", 9);
    }
    page.press("Home", 36);
    for (int night = 0; night < 9; ++night) {
        page.press("ArrowRight", 39);
    }
    EXPECT_EQ(page.evaluate("document.activeElement.ariaValueText"),
              "2026-01-11 · c0de1010; Zeta: 4.8×, 96 ns, off the scale");
    EXPECT_EQ(page.evaluate("seen('.off-scale').length"), 1);
}

TEST_F(Site, FiltersFindWhatPeopleMeanAndBackUndoesThem) {
    test::Browser& page = open(40);
    retype("Clock/TSC/deep_wide");
    EXPECT_THAT(graphs(), ElementsAre("clock/tsc/deep_wide"));
    retype("chrono tsc empty overhead");
    EXPECT_THAT(graphs(), IsEmpty());
    EXPECT_THAT(text_of("#nothing"), HasSubstr("“overhead”"));
    retype("chrono tsc empty");
    EXPECT_THAT(graphs(), ElementsAre("clock/*/empty", "clock/tsc/empty", "clock/chrono/empty",
                                      "clock/chrono/empty:bytes_per_range",
                                      "clock/tsc/empty:bytes_per_range"));
    retype("c0de1020");
    EXPECT_THAT(graphs(),
                ElementsAre("clock/tsc/deep_wide", "clock/tsc/deep_wide_2", "clock/tsc/empty"));
    EXPECT_EQ(page.evaluate("seen('.cause').length"), 1);
    page.click(".cause .item a");
    EXPECT_EQ(graphs().size(), 1U);

    page.evaluate("history.back()");
    page.wait_for("location.search == '?filter=c0de1020'");
    EXPECT_EQ(page.evaluate("document.getElementById('filter').value"), "c0de1020");
    EXPECT_EQ(graphs().size(), 3U);
}

TEST_F(Site, ALongHistoryLoadsOnlyWhatIsInSightAndKeepsEveryNight) {
    test::Browser& page = open(2000);
    std::uintmax_t bytes = std::filesystem::file_size(folder / "index.html");
    for (const std::string file :
         page.evaluate("[...document.scripts].flatMap(it => it.getAttribute('src') ?? [])")) {
        bytes += std::filesystem::file_size(folder / file);
    }
    EXPECT_LT(bytes, 1'000'000U);

    page.click("#family-clock > summary");
    page.wait_for("location.search == '?toggle=family-clock'");
    page.open(page.evaluate("location.href").get<std::string>() + "&nights=30");
    page.hover(".strategies .chart > svg", 0.01);
    EXPECT_THAT(text_of(".readout"), HasSubstr("c0de2970"));

    page.open("file://" + folder / "index.html?filter=clock/tsc/empty&machine=Zeta");
    page.click(".chart > svg", 0.01);
    EXPECT_EQ(page.evaluate("seen('.dot').length"), 2) << "the culprit's and the newest";
    for (int night = 0; night < 18; ++night) {
        page.press("ArrowRight", 39);
    }
    EXPECT_THAT(text_of(".readout"), AllOf(HasSubstr("c0de1020"), HasSubstr("40 ns")));
}

}  // namespace
}  // namespace tare::harness
