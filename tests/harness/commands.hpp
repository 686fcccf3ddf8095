#pragma once

#include <string>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/shell.hpp"

namespace tare::test {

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
        return nlohmann::json::parse(read_file(scratch / "run.json"));
    }

    Scratch scratch;
};

}  // namespace tare::test
