#include "harness/system/page_cache.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>

namespace tare::harness {
namespace {

template <class Use>
void with_each(const std::vector<std::string>& paths, Use use) noexcept {
    constexpr off_t most_bytes = off_t{32} << 20;
    for (const std::string& path : paths) {
        if (const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC); file >= 0) {
            if (lseek(file, 0, SEEK_END) <= most_bytes && lseek(file, 0, SEEK_SET) == 0) {
                use(file);
            }
            close(file);
        }
    }
}

}  // namespace

void move_in_memory(const std::vector<std::string>& paths, std::mt19937& random) noexcept {
    with_each(paths, [](int file) {
        fdatasync(file);  // Pages that a linker has just written cannot be dropped until then.
        posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    });
    // The kernel gives out first what was freed last, so the files would get their own pages back.
    // Holding a random number of those shifts them all.
    const std::size_t held_bytes = (1 + random() % 256) * 4096;
    void* const held = mmap(nullptr, held_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    with_each(paths, [](int file) {
        std::array<char, 1 << 18> piece;
        while (read(file, piece.data(), piece.size()) > 0) {
        }
    });
    munmap(held, held_bytes);
}

}  // namespace tare::harness
