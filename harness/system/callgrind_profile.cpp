#include "harness/system/callgrind_profile.hpp"

#include <cctype>
#include <cstdlib>
#include <fstream>
#include <system_error>
#include <utility>

#include "harness/system/process.hpp"

namespace tare::harness {
namespace {

std::string source_function(std::string_view symbol) {
    if (symbol.starts_with("0x") || symbol == "???") {
        return "(code with no symbol)";
    }
    // A clone is "f(int) [clone .isra.0]" in C++, and "f.isra.0" in C. A version follows an @.
    const bool is_demangled = symbol.find('(') != std::string_view::npos;
    symbol = symbol.substr(0, symbol.find('@'));
    return std::string{symbol.substr(0, symbol.find(is_demangled ? " [clone " : "."))};
}

}  // namespace

double total_of(const FunctionInstructions& functions) {
    double total = 0;
    for (const auto& [name, instructions] : functions) {
        total += instructions;
    }
    return total;
}

bool has_valgrind() {
    try {
        return run_process({"valgrind", "--version"}, {"/dev/null", "/dev/null"}).empty();
    } catch (const std::system_error&) {
        return false;
    }
}

std::vector<std::string> callgrind_command(const std::string& path,
                                           const std::vector<std::string>& options) {
    std::vector<std::string> command{"valgrind",
                                     "--quiet",
                                     "--tool=callgrind",
                                     "--fair-sched=try",
                                     "--vgdb=no",
                                     "--combine-dumps=yes",
                                     "--compress-strings=no",
                                     "--compress-pos=no",
                                     "--dump-line=no",
                                     "--separate-recs=1",
                                     "--callgrind-out-file=" + path};
    command.insert(command.end(), options.begin(), options.end());
    return command;
}

void read_callgrind_profile(const std::string& path,
                            const std::function<void(const CallgrindPart&)>& use) {
    std::ifstream file{path};
    CallgrindPart part;
    std::string function;
    bool follows_call = false;
    for (std::string line; std::getline(file, line);) {
        // The line after a call holds the cost of the function that was called.
        const bool is_callees = std::exchange(follows_call, line.starts_with("calls="));
        if (const std::string_view key = "desc: Trigger: "; line.starts_with(key)) {
            part.trigger = line.substr(key.size());
        } else if (line.starts_with("fn=")) {
            function = source_function(std::string_view{line}.substr(3));
        } else if (line.starts_with("totals:")) {
            use(std::exchange(part, {}));
        } else if (!is_callees && std::isdigit(static_cast<unsigned char>(line[0])) != 0) {
            // A position, and then the count.
            part.instructions[function] += std::strtod(&line[line.find(' ') + 1], nullptr);
        }
    }
}

}  // namespace tare::harness
