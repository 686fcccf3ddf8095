# Sets TARE_HAS_PYTHON and TARE_HAS_TORCH, and says in one line what AUTO did not find.

set(left_out "")
if(TARE_PYTHON STREQUAL AUTO)
    find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
elseif(TARE_PYTHON)
    find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
endif()
# The hook relies on the global interpreter lock, which a build whose ABI ends in "t" lacks.
if(TARE_PYTHON AND Python_FOUND AND Python_SOABI MATCHES "^cpython-[0-9]+d?-")
    set(TARE_HAS_PYTHON ON)
elseif(TARE_PYTHON STREQUAL AUTO)
    list(APPEND left_out "the Python package (it needs the headers of CPython 3.11 or later)")
elseif(TARE_PYTHON)
    message(FATAL_ERROR "The Python package needs CPython with its global interpreter lock, and not ${Python_SOABI}")
endif()

if(TARE_TORCH)
    # PyTorch's own CMake package would also look for CUDA, and change our compiler flags.
    set(TARE_TORCH_ROOT "" CACHE PATH "The folder with PyTorch's include/ and lib/; by default, that Python's")
    set(roots ${TARE_TORCH_ROOT} ${TARE_PEERS})
    if(NOT roots AND Python_Interpreter_FOUND)
        execute_process(COMMAND ${Python_EXECUTABLE} -c [[
import importlib.util, sys
if spec := importlib.util.find_spec("torch"):
    print(*spec.submodule_search_locations, sys.prefix, sep=";", end="")]] OUTPUT_VARIABLE roots)
    endif()
    find_path(torch_headers ATen/record_function.h HINTS ${roots} PATH_SUFFIXES include NO_CACHE)
    find_library(torch_cpu_library torch_cpu HINTS ${roots} PATH_SUFFIXES lib NO_CACHE)
    find_library(c10_library c10 HINTS ${roots} PATH_SUFFIXES lib NO_CACHE)
    find_file(torch_version_header torch/headeronly/version.h PATHS ${torch_headers} NO_DEFAULT_PATH NO_CACHE)
endif()
if(TARE_TORCH AND torch_version_header AND torch_cpu_library AND c10_library)
    set(TARE_HAS_TORCH ON)
    file(STRINGS ${torch_version_header} numbers REGEX "^#define TORCH_VERSION_(MAJOR|MINOR) [0-9]+$")
    string(REGEX MATCHALL "[0-9]+" numbers "${numbers}")
    list(JOIN numbers . TARE_TORCH_VERSION)
    add_library(tare_libtorch INTERFACE)
    # Searched last, since a conda environment has its own fmt there.
    target_compile_options(tare_libtorch INTERFACE "SHELL:-idirafter \"${torch_headers}\"")
    target_link_libraries(tare_libtorch INTERFACE ${torch_cpu_library} ${c10_library})
elseif(TARE_TORCH STREQUAL AUTO)
    list(APPEND left_out "tare::torch and --torch (they need PyTorch)")
elseif(TARE_TORCH)
    message(FATAL_ERROR "PyTorch was not found. Set TARE_TORCH_ROOT to the folder with its include/ and lib/")
endif()

if(left_out)
    list(JOIN left_out ", and " left_out)
    message(NOTICE "Left out of this build: ${left_out}.")
endif()
