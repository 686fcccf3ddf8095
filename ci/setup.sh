# shellcheck shell=bash
# Sourced by the other scripts. Everything here prints to standard error, which leaves standard
# output to the benchmark.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034  # The scripts that source this use them.
{
    bench_packages=(g++ make ninja-build cmake git libfmt-dev libbenchmark-dev libboost-dev libeigen3-dev
        zlib1g-dev libcli11-dev nlohmann-json3-dev libsimdjson-dev libsqlite3-dev)
    test_packages=("${bench_packages[@]}" libgtest-dev libgmock-dev librapidcheck-dev liblua5.4-dev valgrind ccache jq pkg-config
        git-lfs)
    wheel_packages=(pip scikit-build-core)
    conda_packages=(gxx "sysroot_linux-$(uname -m | sed s/x86_//)>=2.34,<2.37" cmake make ninja pkg-config jq fmt benchmark
        libboost-devel eigen zlib cli11 nlohmann_json simdjson libsqlite gtest gmock rapidcheck lua=5.4)
}

# conda_environment FOLDER PACKAGE...: a new one, from conda-forge alone.
conda_environment() {
    local tool
    tool=$(conda_tool) || fail "this needs packages from conda-forge. Install micromamba, mamba or conda."
    "$tool" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

conda_tool() {
    command -v micromamba || command -v mamba || command -v conda
}

# Builds with conda-forge's compiler and libraries from here on. They are installed at first use.
use_conda() {
    local packages=${TARE_CONDA:-$root/build-conda-packages}
    echo "Using conda-forge's packages, in $packages" >&2
    [[ -d $packages/conda-meta ]] || conda_environment "$packages" "${conda_packages[@]}"
    packages=$(realpath "$packages")
    export TARE_CONDA=$packages  # For scripts that this one starts, in copies of the project.
    export PATH=$packages/bin:$PATH CC=$packages/bin/gcc CXX=$packages/bin/g++ CMAKE_PREFIX_PATH=$packages
    # The linker that comes with an older GCC looks for an rpath only inside its sysroot.
    export LDFLAGS=-Wl,-rpath,$packages/lib,-rpath-link,$packages/lib
}

# Prints those of the Debian packages named that are not installed.
missing_packages() {
    local package
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || echo "$package"
    done
}

# sudo may ask for a password only if someone is there to give it.
may_install() {
    ((EUID == 0)) || { command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; }
}

# Installs those of the Debian packages named that are missing, or fails.
install_packages() {
    local missing as_root=()
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]} > 0)) || return 0
    if ! may_install; then
        echo "Packages are missing, and this user may not install them. As root, run:" >&2
        echo "  apt-get install ${missing[*]}" >&2
        return 2
    fi
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2 || echo "Going on with the package lists as they are." >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# The same for packages that the build needs. Where it cannot install them, or if TARE_CONDA names a
# folder, it turns to conda-forge.
need_packages() {
    flock 9  # .ci/run has two scripts at work at once.
    if [[ -n ${TARE_CONDA-} ]] || { ! command -v dpkg-query && conda_tool; } >/dev/null; then
        use_conda
    elif ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian; assuming that it has the equivalents of: $*" >&2
    elif [[ -z $(missing_packages "$@") ]] || may_install; then
        install_packages "$@"
    elif conda_tool >/dev/null; then
        use_conda
    else
        echo "With micromamba, this could use conda-forge's packages instead." >&2
        install_packages "$@"
    fi
} 9<"$root/ci/setup.sh"

# configure FOLDER [cmake flags]: a unity build, which is much quicker. A new folder gets Ninja, which
# leaves no core idle between targets.
configure() {
    if command -v ninja >/dev/null; then local -x CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    cmake -S "$root" -B "$root/$1" --log-level=NOTICE -DCMAKE_UNITY_BUILD=ON "${@:2}" >&2
}

# Without these, ccache passes over every file that uses a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros
# Without this, it preprocesses each file that it lacks before the compiler does so again.
export CCACHE_DEPEND=true

# build FOLDER [cmake --build flags]: the compiler gets huge pages, and so takes fewer page faults.
build() {
    GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=$((64 << 20)) \
        cmake --build "$root/$1" --parallel "$(nproc)" "${@:2}" >&2
}

# Prints the folder of a Python that has sys.monitoring, which Debian 12's lacks. It can build a wheel.
newer_python() {
    local folder=$root/build-python-packages
    flock 9
    [[ -d $folder/conda-meta ]] || conda_environment "$folder" python=3.13 "${wheel_packages[@]}"
    echo "$folder"
} 9<"$root/ci/wheel.sh"

# build_wheel ENVIRONMENT FOLDER: the environment has the wheel_packages.
build_wheel() {
    "$1/bin/python" -m pip wheel --quiet --no-index --no-build-isolation --wheel-dir "$2" "$root/profiler/python" \
        --config-settings "build-dir=$root/build-wheel/$(basename "$1")" \
        --config-settings "cmake.define.TARE_WERROR=${CI:+ON}" >&2
}

# test_python_package ENVIRONMENT: the one that is installed there. build/ has the command and the tests' extension.
test_python_package() {
    (cd "$root/tests/python" && TARE_COMMAND=$root/build/tare PYTHONPATH=$root/build/tests/python "$1/bin/python" -B -m unittest)
}

# Sets `scratch` to a new folder, which goes when the script ends. It is not under /tmp, which may
# be memory, where a comparison cannot move a program's pages.
make_scratch() {
    scratch=$(mktemp -d "${TMPDIR:-/var/tmp}/tare-XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
}

# check_out FOLDER COMMIT [REPOSITORY]: a copy of a commit, by default of ours. The repository's
# index, branches and work tree stay as they are.
check_out() {
    local origin
    origin=$(git -C "${3:-$root}" rev-parse --absolute-git-dir)
    [[ -e $1/.git ]] || git clone --quiet --shared --no-checkout "$origin" "$1"
    # A clone of a shallow repository shares nothing, and has only what its branches reach.
    git -C "$1" cat-file -e "$2" 2>/dev/null || git -C "$1" fetch --quiet "$origin" "$2"
    # The repository writes the files, because a clone lacks its filters, such as Git LFS, and its
    # remotes. An LFS file that cannot be fetched stays a pointer.
    GIT_INDEX_FILE=$(realpath "$1")/.git/index git -C "$1" --git-dir="$origin" --work-tree=. \
        -c core.sparseCheckout=false -c core.splitIndex=false -c lfs.skipDownloadErrors=true \
        read-tree --reset -u --no-recurse-submodules "$2"
    git -C "$1" update-ref --no-deref HEAD "$2"
}

# build_copy FOLDER TARGET...: builds a copy in its own build/. Copies share ccache's results, which
# they could not do with precompiled headers.
build_copy() {
    local root=$1
    local -x CCACHE_BASEDIR=$1
    configure build -DCMAKE_BUILD_TYPE=Release -DTARE_BENCHMARKS=ON -DTARE_TESTS=OFF \
        -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON &&
        build build --target "${@:2}"
}

# fail MESSAGE
fail() {
    echo "$0: $1" >&2
    exit 2
}
