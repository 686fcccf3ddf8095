#include <zlib.h>

#include <memory>
#include <stdexcept>

#include "profiler/formats/writers.hpp"

namespace tare::detail {

void write_gzipped(WriteTrace write, const TraceSource& trace, const Sink& sink) {
    constexpr int gzip_window = 15 + 16;
    constexpr int memory_level = 8;
    z_stream stream{};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_window, memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::runtime_error{"there is no memory to compress the trace"};
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> end{&stream, deflateEnd};
    std::string out(piece_bytes, '\0');
    const auto compress = [&](std::string_view bytes, int flush) {
        stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
        stream.avail_in = static_cast<uInt>(bytes.size());
        do {
            stream.next_out = reinterpret_cast<Bytef*>(out.data());
            stream.avail_out = static_cast<uInt>(out.size());
            deflate(&stream, flush);
            sink({out.data(), out.size() - stream.avail_out});
        } while (stream.avail_out == 0);
    };
    write(trace, [&](std::string_view bytes) { compress(bytes, Z_NO_FLUSH); });
    compress({}, Z_FINISH);
}

}  // namespace tare::detail
