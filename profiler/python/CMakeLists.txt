# The package is put together in the build folder, so that PYTHONPATH=build/python finds it.
set(package ${PROJECT_BINARY_DIR}/python/tare)
file(GLOB modules RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tare CONFIGURE_DEPENDS tare/*.py tare/*.pyi tare/py.typed)
foreach(module IN LISTS modules)
    configure_file(tare/${module} ${package}/${module} COPYONLY)
endforeach()
file(CONFIGURE OUTPUT ${package}/_build.py CONTENT "TORCH_VERSION = \"${TARE_TORCH_VERSION}\"\n")
list(APPEND modules _build.py)
list(TRANSFORM modules PREPEND ${package}/)

if(SKBUILD)
    # A wheel holds the libraries too, under the names that native extensions ask for.
    set(destination tare)
    set(libraries "")
    set(component COMPONENT wheel)
    install(FILES $<TARGET_FILE:tare> DESTINATION tare RENAME $<TARGET_SONAME_FILE_NAME:tare> ${component})
else()
    cmake_path(GET Python_SITEARCH FILENAME packages)  # Debian's is dist-packages.
    set(TARE_PYTHON_INSTALL_DIR lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/${packages}
        CACHE STRING "Where the Python package is installed, under the prefix")
    set(destination ${TARE_PYTHON_INSTALL_DIR}/tare)
    cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full_destination)
    file(RELATIVE_PATH libraries ${full_destination} ${CMAKE_INSTALL_FULL_LIBDIR})
endif()
install(FILES ${modules} DESTINATION ${destination} ${component})

add_custom_target(tare_python)
# tare_extension(NAME LIBRARY SOURCE...): the module tare._NAME.
function(tare_extension name library)
    set(target tare_python_${name})
    Python_add_library(${target} MODULE WITH_SOABI ${ARGN})
    target_link_libraries(${target} PRIVATE ${library})
    # With a RUNPATH, the loader would pass over the interpreter's own search path. In a conda
    # environment it would then load the system's libstdc++, which is too old for other extensions.
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME _${name} LIBRARY_OUTPUT_DIRECTORY ${package}
        CXX_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN/${libraries})
    install(TARGETS ${target} DESTINATION ${destination} ${component})
    add_dependencies(tare_python ${target})
endfunction()

set(hook $<IF:$<VERSION_LESS:${Python_VERSION},3.12>,profile_hook.cpp,monitoring_hook.cpp>)
tare_extension(native tare callees.cpp hook_calibration.cpp native_module.cpp open_calls.cpp range_type.cpp ${hook})
if(TARE_HAS_TORCH AND SKBUILD)
    tare_extension(torch "tare;tare_libtorch" torch_module.cpp ../torch/observer.cpp)
elseif(TARE_HAS_TORCH)
    tare_extension(torch tare_torch torch_module.cpp)
endif()
