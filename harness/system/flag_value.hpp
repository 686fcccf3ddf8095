#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace tare::harness {

/// The value of the last `--name=VALUE` among `arguments`. A bare `--name` gives "".
inline std::optional<std::string> flag_value(const std::vector<std::string>& arguments,
                                             const std::string& name) {
    std::optional<std::string> value;
    const std::string flag = "--" + name;
    for (const std::string& argument : arguments) {
        if (argument == flag || argument.starts_with(flag + '=')) {
            value = argument.substr(std::min(argument.size(), flag.size() + 1));
        }
    }
    return value;
}

}  // namespace tare::harness
