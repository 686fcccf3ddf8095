// LLVM XRay, in the mode and with the settings that contestants/xray.sh gives.

#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>

#include <stdexcept>
#include <string_view>

#include "harness/peers/function_ranges.hpp"

namespace tare::harness {
namespace {

struct Xray : FunctionRanges {
    static void start() {
        // The basic mode has started itself.
        const char* const mode = __xray_log_get_current_mode();
        const bool is_ready =
            mode != nullptr && (std::string_view{mode} == "xray-basic" ||
                                __xray_log_init_mode(mode, "") == XRAY_LOG_INITIALIZED);
        if (!is_ready || __xray_patch() != SUCCESS) {
            throw std::runtime_error{"XRay could not be started"};
        }
    }
    static void stop() {
        __xray_log_finalize();
        __xray_log_flushLog();
    }
};

}  // namespace
}  // namespace tare::harness

int main() { return tare::harness::run_job<tare::harness::Xray>(); }
