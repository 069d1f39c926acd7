/* What has changed between two reports. */
#pragma once

#include "core/base/options.h"
#include "reports/model/changes.h"
#include "reports/model/report.h"

/*
 * A figure has regressed if it rose by more than `tolerance` percent. The result lasts as long as
 * both reports do.
 */
struct changes compare(const struct report *old, const struct report *new, double tolerance,
                       const struct options *settings);
