# A user's project, built against the installed package by use_package.cmake.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES CXX)

find_package(tare REQUIRED)
add_executable(user example.cpp)
target_compile_options(user PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(user PRIVATE tare::tare)
