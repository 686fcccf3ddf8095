#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "harness/runs/json_document.hpp"
#include "tests/shell.hpp"

namespace tare::test {

/// "NAME VERDICT" for each row that tare compare --format json printed.
inline std::vector<std::string> verdicts(const Result& result) {
    std::vector<std::string> all;
    for (const auto output = nlohmann::json::parse(result.out); const auto& row : output["rows"]) {
        all.push_back(row["name"].get<std::string>() + ' ' + row["verdict"].get<std::string>());
    }
    return all;
}

/// A run is not strict JSON: on a slow host, a counter that could not be measured is NaN.
inline nlohmann::json parse_run(std::string_view text) {
    return harness::parse_json_document(text).value;
}

/// Runs both commands as users run them.
class Commands : public testing::Test {
protected:
    [[nodiscard]] Result run(const std::string& program, const std::string& arguments) const {
        return shell(scratch, in_quotes(program) + arguments);
    }
    [[nodiscard]] Result bench(const std::string& arguments) const {
        return run(TARE_BENCH, "--benchmark_min_time=0.001 " + arguments);
    }
    [[nodiscard]] Result tare(const std::string& arguments) const {
        return run(TARE_COMMAND, arguments);
    }
    [[nodiscard]] nlohmann::json saved() const {
        return parse_run(read_file(scratch / "run.json"));
    }

    Scratch scratch;
};

}  // namespace tare::test
