/* How the structs of a raw record appear in JSON. */
#pragma once

#include "reports/support/types.h"

extern const struct type record_type;
