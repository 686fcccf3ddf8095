#pragma once

// The one header that programs include. Everything in tare::detail may change in any release.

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
