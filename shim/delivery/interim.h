/* Reports and counts while the program runs on. Call these without the lock. */
#pragma once

#include "core/interface/kinds.h"

/* How many occurrences a report would show now, or -1. */
long interim_count(enum finding_kind kind);
/* Writes the errors and warnings as a JSON report, and nothing else. Says whether it could. */
bool interim_write_findings(const char *json_path);
/* Keeps the files of an earlier run from passing for this one's, should the process be killed. */
void interim_void_earlier_reports(void);
/* The path may be NULL. Says whether the report was made. */
bool interim_report(const char *json_path, bool prints);
