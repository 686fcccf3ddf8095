# One kernel needs no CUDA language support, whose flags would reach every other target.
set(object ${CMAKE_CURRENT_BINARY_DIR}/spin.o)
# The toolkit supports the system's compiler, and may not support a newer one that is ahead of it.
find_program(TARE_CUDA_HOST_COMPILER g++ HINTS /usr/bin NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH REQUIRED)
add_custom_command(OUTPUT ${object}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O2 -arch=all-major -Xcompiler -fPIC,-Wall,-Wextra
            -ccbin ${TARE_CUDA_HOST_COMPILER} -I${PROJECT_SOURCE_DIR} -c ${CMAKE_CURRENT_SOURCE_DIR}/spin.cu -o ${object}
    DEPENDS spin.cu spin.hpp
    VERBATIM)
add_library(tare_gpu_work STATIC ${object})
set_target_properties(tare_gpu_work PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(tare_gpu_work INTERFACE tare_toolkit_headers CUDA::cudart_static)
