// Usage: older_kernel PROGRAM [ARGUMENT...]
// Runs the program as on Linux 5.8 and NFS: with no close_range, no MADV_POPULATE_WRITE, no
// fallocate and no rename that refuses to replace. It exits 77 if it cannot.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace {

using Filter = std::vector<sock_filter>;

sock_filter load(std::size_t offset) {
    return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<std::uint32_t>(offset));
}

sock_filter unless_equal_skip(std::uint32_t value, std::uint8_t steps) {
    return BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, steps);
}

sock_filter fail_with(std::uint32_t error) {
    return BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error);
}

void refuse(Filter& filter, std::uint32_t call, std::uint32_t error) {
    filter.insert(filter.end(),
                  {load(offsetof(seccomp_data, nr)), unless_equal_skip(call, 1), fail_with(error)});
}

void refuse_argument(Filter& filter, std::uint32_t call, std::size_t place, std::uint32_t value) {
    filter.insert(filter.end(), {load(offsetof(seccomp_data, nr)), unless_equal_skip(call, 3),
                                 load(offsetof(seccomp_data, args) + place * sizeof(std::uint64_t)),
                                 unless_equal_skip(value, 1), fail_with(EINVAL)});
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int /*argc*/, char** argv) {
    constexpr std::uint32_t close_range_call = 436;
    constexpr std::uint32_t populate_write = 23;
    constexpr std::uint32_t rename_noreplace = 1;
    Filter filter;
    refuse(filter, close_range_call, ENOSYS);
    refuse(filter, SYS_fallocate, EOPNOTSUPP);
    refuse_argument(filter, SYS_madvise, 2, populate_write);
    refuse_argument(filter, SYS_renameat2, 4, rename_noreplace);
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0) {
        execvp(argv[1], argv + 1);
    }
    return 77;
}
