#pragma once

// The whole of tare::tare. Everything in tare::detail may change in any release.

#include <tare/detail/standard.hpp>

#ifdef TARE_DETAIL_HAS_CXX20
#include <tare/async_span.hpp>
#include <tare/inputs.hpp>
#include <tare/kernels.hpp>
#include <tare/net_tracer.hpp>
#include <tare/ranges.hpp>
#include <tare/rank.hpp>
#include <tare/recording.hpp>
#include <tare/schedule.hpp>
#include <tare/sequence.hpp>
#include <tare/summary.hpp>
#include <tare/trace.hpp>
#endif
