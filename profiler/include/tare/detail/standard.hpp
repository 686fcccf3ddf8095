#pragma once

#include <tare/version.h>

// Under an older standard, the C++ headers give this one error and leave the rest of themselves
// out.
#if defined(__cplusplus) && __cplusplus > 201703L
#define TARE_DETAIL_HAS_CXX20
#else
#error "tare's C++ headers need C++20 (-std=c++20). For C and older C++, include <tare/tare.h>."
// So that each use of a macro does not add an error of its own.
#define TARE_RANGE(literal)
#define TARE_RANGE_DYNAMIC(...)
#define TARE_ASYNC_RANGE(literal)
#define TARE_MARK(literal)
#define TARE_COUNTER(literal, ...)
#define TARE_INPUTS(...)
#endif
