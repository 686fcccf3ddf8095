#include "harness/peers/tracy_capture.hpp"

#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <common/TracyProtocol.hpp>
#include <stdexcept>
#include <thread>
#include <vector>

#include "harness/measure/machine.hpp"

namespace tare::harness {
namespace {

constinit std::atomic<std::size_t> captured_bytes{0};

/// The client begins to listen a moment after it is loaded. Returns -1 if it never does.
int connect_to_client() {
    constexpr std::uint16_t tracy_port = 8086;
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(tracy_port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    ifreq loopback{};
    std::string_view{"lo"}.copy(loopback.ifr_name, IFNAMSIZ);
    loopback.ifr_flags = IFF_UP;
    for (int attempt = 0; attempt < 500; ++attempt) {
        const int connection = socket(AF_INET, SOCK_STREAM, 0);
        if (connection < 0) {
            break;
        }
        if (ioctl(connection, SIOCSIFFLAGS, &loopback) == 0 &&
            connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) ==
                0) {
            return connection;
        }
        close(connection);
        std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    return -1;
}

void discard_stream(int connection) {
    std::vector<char> buffer(tracy::TargetFrameSize);
    for (ssize_t bytes = 0; (bytes = read(connection, buffer.data(), buffer.size())) > 0;) {
        captured_bytes += static_cast<std::size_t>(bytes);
    }
}

}  // namespace

void attach_tracy_capture() {
    const int connection = connect_to_client();
    const std::uint32_t version = tracy::ProtocolVersion;
    tracy::HandshakeStatus status = tracy::HandshakePending;
    if (write(connection, tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize) < 0 ||
        write(connection, &version, sizeof(version)) < 0 ||
        read(connection, &status, sizeof(status)) < 0 || status != tracy::HandshakeWelcome) {
        throw std::runtime_error{"Tracy's client did not welcome a capture"};
    }
    start_threads(false, [connection] { std::thread{discard_stream, connection}.detach(); });
}

std::size_t bytes_captured_from_tracy() { return captured_bytes; }

}  // namespace tare::harness
