/* Makes a report out of a raw record. */
#pragma once

#include "core/base/options.h"
#include "reports/model/record.h"

/* The report takes over the storage that holds the record. */
struct report *report_build(struct storage *storage, struct record *record);
/* Applies the user's suppressions, and sets the summary and the verdict. */
void report_finish(struct report *report, const struct options *settings);
