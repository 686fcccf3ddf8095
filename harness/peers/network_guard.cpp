// Tracy's client listens on every interface, and broadcasts, from the moment that it is loaded. So
// this check runs from .preinit_array, before the initialiser of any library.

#include <ifaddrs.h>
#include <net/if.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace {

/// In a new network namespace every interface is down, the loopback too.
bool has_no_network() {
    ifaddrs* all = nullptr;
    bool is_down = getifaddrs(&all) == 0;
    for (const ifaddrs* each = all; each != nullptr; each = each->ifa_next) {
        is_down = is_down && (each->ifa_flags & IFF_UP) == 0;
    }
    freeifaddrs(all);
    return is_down;
}

void refuse_unless_cut_off(int /*argc*/, char** /*argv*/, char** variables) {
    while (*variables != nullptr && std::string_view{*variables} != "TRACY_NO_SYS_TRACE=1") {
        ++variables;
    }
    if (*variables == nullptr || !has_no_network()) {
        constexpr std::string_view message =
            "Tracy's client would broadcast on the network. Run this as: TRACY_NO_SYS_TRACE=1 "
            "unshare -rn PROGRAM\n";
        [[maybe_unused]] const ssize_t written =
            write(STDERR_FILENO, message.data(), message.size());
        std::_Exit(2);
    }
}

[[gnu::section(".preinit_array"), gnu::used]] void (*const guard)(int, char**,
                                                                  char**) = refuse_unless_cut_off;

}  // namespace
