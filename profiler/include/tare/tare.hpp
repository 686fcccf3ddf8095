#pragma once

// The one header that programs include. Everything in tare::detail may change in any release.

#include <tare/ranges.hpp>
#include <tare/recording.hpp>
#include <tare/sequence.hpp>
#include <tare/trace.hpp>
