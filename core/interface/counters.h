/* The two counters by which the core tells earlier from later. Neither ever has the value 0. */
#pragma once

#include <stdint.h>

/* When work was put into a stream, and into which. See core/model/order.c. */
typedef uint64_t moment_t;

/* Numbers blocks and resources as they are made, and so tells apart two at the same address. */
typedef uint64_t serial_t;
