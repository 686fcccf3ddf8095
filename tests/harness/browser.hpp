#pragma once

#include <sys/types.h>

#include <cstdio>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "tests/scratch.hpp"

namespace tare::test {

/// Headless Chromium with one tab and no host but loopback, driven by its DevTools protocol over
/// pipes. Its clicks, touches and keys are real input events. Each call throws std::runtime_error
/// if it fails.
class Browser {
public:
    static bool is_installed();

    Browser();
    Browser(const Browser&) = delete;
    Browser& operator=(const Browser&) = delete;
    ~Browser();

    void open(const std::string& address);
    /// 360 by 740 px, with a touch screen, in dark mode.
    void become_phone();

    /// The value of a JavaScript expression, once the page has drawn what it has to.
    nlohmann::json evaluate(const std::string& expression);
    /// The same, once the value is neither false nor missing.
    nlohmann::json wait_for(const std::string& expression);

    // These act on the first visible element that `selector` finds, at that share of its width.
    void hover(const std::string& selector, double share);
    void click(const std::string& selector, double share = 0.5);
    void tap(const std::string& selector, double share = 0.5);
    /// A point of the screen, which does not scroll first.
    void tap_at(double x, double y);

    /// Such as "ArrowLeft" and 37.
    void press(const std::string& key, int code);
    void type(const std::string& text);

    /// The page's uncaught exceptions, and all that reached its console.
    [[nodiscard]] const std::vector<std::string>& errors() const { return errors_; }

private:
    nlohmann::json call(const std::string& method,
                        const nlohmann::json& parameters = nlohmann::json::object());
    nlohmann::json point_in(const std::string& selector, double share);

    Scratch profile_;
    pid_t process_ = 0;
    std::FILE* commands_ = nullptr;
    std::FILE* replies_ = nullptr;
    std::string session_;
    int last_id_ = 0;
    std::vector<std::string> errors_;
};

}  // namespace tare::test
