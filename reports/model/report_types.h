/* How the structs of a report appear in JSON. */
#pragma once

#include "reports/model/report.h"

extern const struct type report_type, finding_type, pool_usage_type, usage_type, traffic_type,
    traffic_site_type, changes_type;

/* A copy that has a storage of its own. */
struct report *report_copy(const struct report *report);

/* For the tables of a raw record, which has suspects too, and frames that are given by line. */
extern const struct type any_severity_type, frame_type;
