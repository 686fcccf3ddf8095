#include "tests/harness/browser.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "tests/shell.hpp"

namespace tare::test {

using nlohmann::json;

bool Browser::is_installed() { return shell(Scratch{}, "command -v chromium").status == 0; }

Browser::Browser() {
    std::array<int, 2> commands{};
    std::array<int, 2> replies{};
    if (pipe2(commands.data(), O_CLOEXEC) != 0 || pipe2(replies.data(), O_CLOEXEC) != 0) {
        throw std::runtime_error{"no pipes for Chromium"};
    }
    // Chromium reads its commands from descriptor 3, and replies on 4.
    std::string script =
        "exec 3<&0 4>&1 </dev/null >/dev/null 2>&1; export HOME=" + in_quotes(profile_ / "") +
        "; exec chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage "
        "--disable-background-networking --disable-component-update --no-first-run "
        "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --window-size=1280,900 "
        "--remote-debugging-pipe";
    std::string program = "sh";
    std::string flag = "-c";
    const std::array<char*, 4> arguments{program.data(), flag.data(), script.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, commands[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, replies[1], STDOUT_FILENO);
    const int failure = posix_spawnp(&process_, "sh", &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(commands[0]);
    close(replies[1]);
    commands_ = fdopen(commands[1], "w");
    replies_ = fdopen(replies[0], "r");
    if (failure != 0) {
        throw std::runtime_error{"Chromium could not be started"};
    }
    const json tab = call("Target.createTarget", {{"url", "about:blank"}});
    session_ = call("Target.attachToTarget",
                    {{"targetId", tab["targetId"]}, {"flatten", true}})["sessionId"];
    call("Runtime.enable");
    call("Log.enable");
}

// Chromium ends when its pipe closes.
Browser::~Browser() {
    static_cast<void>(std::fclose(commands_));
    while (std::fgetc(replies_) != EOF) {
    }
    static_cast<void>(std::fclose(replies_));
    waitpid(process_, nullptr, 0);
}

json Browser::call(const std::string& method, const json& parameters) {
    json command{{"id", ++last_id_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) {
        command["sessionId"] = session_;
    }
    const std::string text = command.dump();
    bool is_alive = std::fwrite(text.c_str(), text.size() + 1, 1, commands_) == 1 &&
                    std::fflush(commands_) == 0;
    for (std::string line; is_alive;) {
        const int byte = std::fgetc(replies_);
        is_alive = byte != EOF;
        if (byte != 0) {
            line += static_cast<char>(byte);
            continue;
        }
        const json reply = json::parse(line);
        line.clear();
        if (reply.value("id", 0) == last_id_) {
            if (reply.contains("error") || reply["result"].contains("exceptionDetails")) {
                throw std::runtime_error{text + ": " + reply.dump()};
            }
            return reply["result"];
        }
        const std::string event = reply.value("method", "");
        if (event == "Runtime.exceptionThrown" || event == "Runtime.consoleAPICalled" ||
            event == "Log.entryAdded") {
            errors_.push_back(reply.dump());
        }
    }
    throw std::runtime_error{"Chromium ended before it replied to " + method};
}

void Browser::open(const std::string& address) {
    call("Page.navigate", {{"url", address}});
    wait_for("location.protocol != 'about:' && document.readyState == 'complete'");
}

void Browser::become_phone() {
    call("Emulation.setDeviceMetricsOverride",
         {{"width", 360}, {"height", 740}, {"deviceScaleFactor", 1}, {"mobile", true}});
    call("Emulation.setTouchEmulationEnabled", {{"enabled", true}});
    call("Emulation.setEmulatedMedia",
         {{"features", json::array({{{"name", "prefers-color-scheme"}, {"value", "dark"}}})}});
}

json Browser::evaluate(const std::string& expression) {
    // `seen` gives the visible elements that a selector finds.
    const std::string script = R"js((async () => {
        for (const frame of [1, 2, 3]) await new Promise(requestAnimationFrame);
        const seen = selector => [...document.querySelectorAll(selector)].filter(it => it.checkVisibility());
        return )js" + expression +
                               "; })()";
    return call("Runtime.evaluate",
                {{"expression", script}, {"awaitPromise", true}, {"returnByValue", true}})
        .at("result")
        .value("value", json{});
}

json Browser::wait_for(const std::string& expression) {
    constexpr int most_tries = 400;
    for (int tries = 0; tries < most_tries; ++tries) {
        if (json value = evaluate(expression); !value.is_null() && value != false) {
            return value;
        }
    }
    throw std::runtime_error{"this never came true: " + expression};
}

json Browser::point_in(const std::string& selector, double share) {
    const std::string element = "seen(" + json(selector).dump() + ")[0]";
    wait_for(element + "?.scrollIntoView({block: 'center'}) ?? !!" + element);
    const json box = evaluate(element + ".getBoundingClientRect().toJSON()");
    return {{"x", box["x"].get<double>() + share * box["width"].get<double>()},
            {"y", box["y"].get<double>() + box["height"].get<double>() / 2}};
}

void Browser::hover(const std::string& selector, double share) {
    json event = point_in(selector, share);
    event["type"] = "mouseMoved";
    call("Input.dispatchMouseEvent", event);
}

void Browser::click(const std::string& selector, double share) {
    json event = point_in(selector, share);
    for (const char* type : {"mousePressed", "mouseReleased"}) {
        event.update({{"type", type}, {"button", "left"}, {"clickCount", 1}});
        call("Input.dispatchMouseEvent", event);
    }
}

void Browser::tap(const std::string& selector, double share) {
    const json point = point_in(selector, share);
    tap_at(point["x"], point["y"]);
}

void Browser::tap_at(double x, double y) {
    call("Input.dispatchTouchEvent",
         {{"type", "touchStart"}, {"touchPoints", json::array({{{"x", x}, {"y", y}}})}});
    call("Input.dispatchTouchEvent", {{"type", "touchEnd"}, {"touchPoints", json::array()}});
}

void Browser::press(const std::string& key, int code) {
    for (const char* type : {"keyDown", "keyUp"}) {
        call("Input.dispatchKeyEvent",
             {{"type", type}, {"key", key}, {"windowsVirtualKeyCode", code}});
    }
}

void Browser::type(const std::string& text) {
    for (const char character : text) {
        call("Input.dispatchKeyEvent", {{"type", "char"}, {"text", std::string(1, character)}});
    }
}

}  // namespace tare::test
