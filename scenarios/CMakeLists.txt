find_package(Eigen3 REQUIRED NO_MODULE)

if(TARE_HAS_CUDA)
    add_subdirectory(gpu)
endif()

add_library(tare_scenarios STATIC
    jit/argument_check.cpp
    jit/autograd.cpp
    jit/function_builder.cpp
    jit/gradients.cpp
    jit/interpreter.cpp
    jit/kernels.cpp
    jit/operators.cpp
    jit/schema.cpp
    jit/tensor.cpp
    jit/type.cpp
    jit/value.cpp
    models/async_net.cpp
    models/deep_wide.cpp
    models/elementwise.cpp
    models/empty.cpp
    models/known_mixes.cpp
    models/lstm.cpp
    models/ordinary.cpp
    workload.cpp)
set_target_properties(tare_scenarios PROPERTIES UNITY_BUILD OFF)  # How it is inlined is measured.
target_link_libraries(tare_scenarios PUBLIC tare::tare tare_nets PRIVATE Eigen3::Eigen fmt::fmt)
