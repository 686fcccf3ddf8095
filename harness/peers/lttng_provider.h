/* LTTng-UST includes this file several times, and makes other code of it each time. */

#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER range

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "harness/peers/lttng_provider.h"

#if !defined(TARE_LTTNG_PROVIDER_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TARE_LTTNG_PROVIDER_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(range, begin, LTTNG_UST_TP_ARGS(unsigned char, slot),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(unsigned char, slot, slot)))
LTTNG_UST_TRACEPOINT_EVENT(range, end, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())

#endif

#include <lttng/tracepoint-event.h>
