# A user's project that knows no C++, built against the installed package by use_from_c.cmake.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES C)

find_package(tare REQUIRED)
add_compile_options(-std=c99 -Wall -Wextra -Wpedantic -Werror)
add_executable(shared example.c)
target_link_libraries(shared PRIVATE tare::c)
add_executable(static example.c)
target_link_libraries(static PRIVATE tare::static ${STATIC})
