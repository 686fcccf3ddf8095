find_package(Eigen3 REQUIRED NO_MODULE)

if(TARE_HAS_CUDA)
    add_subdirectory(gpu)
endif()

tare_sources(sources jit models)
add_library(tare_scenarios STATIC ${sources} workload.cpp)
# How it is inlined is measured. The linter reads it in tare_linted_together.
set_target_properties(tare_scenarios PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(tare_scenarios PUBLIC tare::tare tare_nets PRIVATE Eigen3::Eigen fmt::fmt)
