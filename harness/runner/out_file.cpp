#include "harness/runner/out_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include "profiler/base/atomic_file.hpp"

namespace tare::harness {

OutFile::OutFile(std::string path)
    : path_{std::move(path)}, draft_{memfd_create("run", MFD_CLOEXEC)} {
    if (draft_ < 0) {
        throw std::system_error{errno, std::generic_category(), path_};
    }
    detail::check_writable(path_);
}

OutFile::~OutFile() { close(draft_); }

std::string OutFile::draft_path() const { return "/proc/self/fd/" + std::to_string(draft_); }

void OutFile::commit() const {
    std::ostringstream text;
    text << std::ifstream{draft_path()}.rdbuf();
    detail::AtomicFile file{path_};
    file.write(text.str());
    file.commit();
}

}  // namespace tare::harness
