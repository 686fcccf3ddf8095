#include <cerrno>
#include <exception>
#include <iostream>
#include <system_error>

#include "profiler/cli/command_line.hpp"
#include "profiler/control/whole_run.hpp"

const bool tare::detail::ignores_tare_trace = true;

int main(int argc, char** argv) {
    using namespace tare;
    try {
        const cli::Outcome outcome = cli::CommandLine{}.run(argc, argv);
        for (const std::string& warning : outcome.warnings) {
            std::cerr << "Warning: " << printable(warning) << '\n';
        }
        if (!(std::cout << outcome.output).flush()) {
            throw std::system_error{errno, std::generic_category(), "cannot write the output"};
        }
        return outcome.status;
    } catch (const std::exception& error) {
        std::cerr << "tare: " << printable(error.what()) << '\n';
        return exit_bad_input;
    }
}
