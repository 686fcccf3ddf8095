// The history's site, in a real browser.

#include "harness/history/site/site.hpp"

#include <algorithm>
#include <cmath>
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
using testing::Not;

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

/// Zeta measures every night until Alpha joins on night 70 and takes every second one. The variants
/// v0 to v4 each have a step, of which the oldest is the worst. `drifts` rises from night 60 to 99.
/// `small`, which is under half a floor, rises on night 106, and further on Alpha.
History two_machines() {
    HistoryBuilder builder;
    for (int night = 0; night < 120; ++night) {
        const bool is_alpha = night >= 70 && night % 2 == 0;
        Results results{{{context_key::format, "2"},
                         {context_key::cpu_model, is_alpha ? "Alpha Platinum 8370C" : "Zeta"}},
                        {},
                        {}};
        const auto add = [&](const std::string& variant, double overhead) {
            results.entries.push_back(
                test::clock_row("clock/" + variant + "/empty", overhead, 1, 150));
            results.entries.back().counters["floor_ns"] = 40;
        };
        add("v0", night < 10 ? 20 : 159.4);
        for (int index = 1; index < 5; ++index) {
            add('v' + std::to_string(index),
                (130 - 10 * index) * (night < 10 + 8 * index ? 1 : 1.2));
        }
        add("drifts", 70 * std::pow(1.008, std::clamp(night - 59, 0, 40)));
        add("small", night < 106 ? 12.5 : is_alpha ? 19.5 : 17.5);
        builder.add(make_record({results}, "c0de" + std::to_string(1000 + night),
                                format_date(day_of(night))));
    }
    return std::move(builder).finish();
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

    void write(const History& history) {
        write_site(Review{history, 0.03, {{"clock/tsc/empty", "overhead_ns", 30}}}, "",
                   [&](const std::string& path, const std::string& text) {
                       write_file(folder / path, text);
                   });
    }

    test::Browser& open(const History& history, const std::string& query = "") {
        write(history);
        browser_->open("file://" + folder / "index.html" + query);
        return *browser_;
    }

    std::string text_of(const std::string& selector) {
        return browser_->wait_for("seen('" + selector + "')[0]?.innerText");
    }

    std::vector<std::string> graphs() {
        return browser_->evaluate("seen('figcaption > :first-child').map(it => it.innerText)");
    }

    void choose_machine(const std::string& key, int code) {
        browser_->evaluate("document.getElementById('machine').focus()");
        browser_->press(key, code);
    }

    /// Scrolls until only the graph's upper half is on the screen.
    void push_readout_off_the_screen() {
        browser_->evaluate(
            "scrollBy(0, seen('.chart > svg')[0].getBoundingClientRect().top + 160 - innerHeight)");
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
    test::Browser& page = open(clock_history(40));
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
    test::Browser& page = open(clock_history(40));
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

    choose_machine("End", 35);
    page.wait_for("location.search == '?machine=Alpha'");
    page.hover(".strategies .chart > svg", 0.5);
    page.wait_for("seen('.readout')[0].innerText.includes('c0de1005 · Alpha')");
}

TEST_F(Site, TheWorstIsFirstEveryFigureFollowsTheChosenMachineAndAPhoneCanReadThem) {
    test::Browser& page = open(two_machines());
    const auto all_of = [&](const std::string& selector) -> std::vector<std::string> {
        return page.evaluate("seen('" + selector + "').map(it => it.textContent)");
    };
    const auto marks = [&] {
        return page.wait_for(
            "seen('#series .chart > svg')[0] && seen('#series figure').filter(it => "
            "it.innerText.includes('small/empty\\n'))"
            ".flatMap(it => [...it.querySelectorAll('.mark title')]).map(it => "
            "it.textContent).join('|')");
    };
    EXPECT_THAT(all_of("h1"), ElementsAre("7 open regressions"));
    EXPECT_THAT(
        all_of(".item"),
        ElementsAre(HasSubstr("+697%"),
                    HasSubstr("+56.0%clock/small/empty overhead 12.5 ns to 19.5 ns, on Alpha"),
                    HasSubstr("by drift, on Zeta (seen on 1 other machine too)")));
    EXPECT_THAT(all_of(".cause h3").at(2),
                AllOf(HasSubstr("since c0de1060"), HasSubstr("last good c0de1059")));
    EXPECT_EQ(text_of("#more-open > summary"), "4 more open regressions");
    EXPECT_THAT(marks(), AllOf(HasSubstr("Zeta: ▲ +40.0%"), HasSubstr("8370C: ▲ +56.0%")));

    choose_machine("ArrowDown", 40);
    page.wait_for("location.search == '?machine=Zeta'");
    EXPECT_THAT(all_of(".item").at(1),
                HasSubstr("+40.0%clock/small/empty overhead 12.5 ns to 17.5 ns"));
    EXPECT_EQ(marks(), "Zeta: ▲ +40.0%");
    EXPECT_THAT(text_of(".scenario > div"),
                AllOf(HasSubstr("on Zeta"), HasSubstr("17.5"), Not(HasSubstr("19.5"))));

    choose_machine("End", 35);
    EXPECT_THAT(text_of("h1"), HasSubstr("2 open regressions on Alpha"));
    EXPECT_THAT(all_of(".cause h3").at(1), HasSubstr("since c0de1060"));
    EXPECT_THAT(marks(), AllOf(HasSubstr("+56.0%"), Not(HasSubstr("Zeta"))));
    EXPECT_THAT(text_of(".scenario"),
                AllOf(HasSubstr("19.5"), Not(HasSubstr("17.5")), Not(HasSubstr("Zeta"))));

    page.become_phone();
    EXPECT_EQ(page.evaluate(R"(seen('select').filter(it => {
                  const pen = document.createElement('canvas').getContext('2d');
                  pen.font = getComputedStyle(it).font;
                  return pen.measureText(it.selectedOptions[0].text).width + 24 < it.clientWidth;
              }).length)"),
              2);
    page.tap(".chart > svg", 0.99);
    EXPECT_EQ(
        page.evaluate(
            "[...seen('.readout')[0].querySelectorAll('li span')].map(it => it.innerText).join()"),
        "small,drifts,v4,v3,v2,v1,v0");
    EXPECT_EQ(page.evaluate("new Set(seen('.strategies .readout .line').map(it => "
                            "getComputedStyle(it).stroke)).size"),
              7);

    const std::string is_in_sight =
        "seen('.readout')[0].getBoundingClientRect().bottom <= innerHeight";
    push_readout_off_the_screen();
    EXPECT_EQ(page.evaluate(is_in_sight), false);
    page.tap_at(180, 700);
    page.wait_for(is_in_sight);
    page.evaluate("seen('.chart > svg')[0].focus()");
    push_readout_off_the_screen();
    page.press("ArrowLeft", 37);
    EXPECT_EQ(page.evaluate(is_in_sight), true);
}

TEST_F(Site, KeysReadEveryNightAndAWildOneIsMarked) {
    test::Browser& page = open(clock_history(40), "?filter=clock/chrono/empty");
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
    test::Browser& page = open(clock_history(40));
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

TEST_F(Site, ALongHistoryLoadsOnlyWhatIsInSightKeepsEveryNightAndMayChangeUnderAnOpenTab) {
    History history = clock_history(2000);
    test::Browser& page = open(history);
    std::uintmax_t bytes = std::filesystem::file_size(folder / "index.html");
    for (const std::string file : page.evaluate(
             "[...document.scripts].flatMap(it => it.getAttribute('src')?.split('?')[0] ?? [])")) {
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

    history.nights.push_back({"c0de3000", day_of(2000), day_of(2000)});
    for (Series& series : history.series) {
        std::vector<NightValue>& samples = series.lines.front().samples;
        samples.emplace_back(NightValue{samples.back()}).night = 2000;
    }
    write(history);
    retype("clock/chrono/empty");
    page.wait_for("seen('.chart')[0].innerText.includes('The site has been updated')");
    EXPECT_EQ(text_of(".chart button"), "Reload the page");
    page.open(page.evaluate("location.href"));
    EXPECT_THAT(text_of(".readout"), HasSubstr("c0de3000"));
}

}  // namespace
}  // namespace tare::harness
