#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <span>
#include <system_error>

#include "profiler/base/descriptor.hpp"

namespace tare::detail {

/// A file for random-access reads from any thread, while another program may be changing it. It is
/// not mapped, because that program could then raise SIGBUS here. Failures throw std::system_error.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path)
        : InputFile{Descriptor{open(path.c_str(), O_RDONLY | O_CLOEXEC)}} {}
    explicit InputFile(Descriptor descriptor) : descriptor_{std::move(descriptor)} {
        if (!descriptor_) {
            fail();
        }
    }

    [[nodiscard]] int descriptor() const { return descriptor_.get(); }

    [[nodiscard]] std::uint64_t size() const {
        return static_cast<std::uint64_t>(std::max<off_t>(0, lseek(descriptor(), 0, SEEK_END)));
    }

    /// Returns false if the file ends first.
    [[nodiscard]] bool read(std::uint64_t offset, std::span<std::byte> bytes) const {
        constexpr std::uint64_t beyond_any_file = std::uint64_t{1} << 62;
        while (!bytes.empty() && offset < beyond_any_file) {
            const ssize_t got =
                pread(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
            if (got == 0) {
                break;
            }
            if (got < 0 && errno != EINTR) {
                fail();
            }
            offset += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
            bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
        }
        return bytes.empty();
    }

    [[nodiscard]] bool read_object(std::uint64_t offset, auto& object) const {
        return read(offset, std::as_writable_bytes(std::span{&object, 1}));
    }

private:
    [[noreturn]] static void fail() {
        throw std::system_error{errno, std::generic_category(), "cannot be read"};
    }

    Descriptor descriptor_;
};

}  // namespace tare::detail
