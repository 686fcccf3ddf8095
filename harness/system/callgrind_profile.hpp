#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

/// Runs under Valgrind's Callgrind, and the profiles that they leave.
namespace tare::harness {

/// The instructions that each function ran itself, by its name. The compiler's clones of a function
/// count as that function, and all code with no symbol counts as one.
using FunctionInstructions = std::map<std::string, double>;

double total_of(const FunctionInstructions& functions);

/// What was counted between one dump and the next.
struct CallgrindPart {
    /// The option that ended it, such as "--dump-before=main", or the program's end.
    std::string trigger;
    FunctionInstructions instructions;
};

bool has_valgrind();

/// The start of a command, up to the program. All parts go to `path`, in which %p is the process.
std::vector<std::string> callgrind_command(const std::string& path,
                                           const std::vector<std::string>& options);

/// Reads what that command wrote, a part at a time. A missing file has no parts.
void read_callgrind_profile(const std::string& path,
                            const std::function<void(const CallgrindPart&)>& use);

/// For the environment of a program under Callgrind. tare reads a thread's usage by the clock,
/// which would make the counts of a program that it records differ from run to run.
inline constexpr const char* without_usage_readings = "TARE_THREAD_USAGE=0";

}  // namespace tare::harness
