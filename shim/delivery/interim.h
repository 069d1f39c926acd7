/* Reports and counts while the program runs on. Call these without the lock. */
#pragma once

#include "core/interface/kinds.h"

#define ANY_ALARM FINDING_KIND_COUNT /* any error or warning that was not expected */
#define ANY_ERROR (FINDING_KIND_COUNT + 1)

/* How many occurrences a report would show now, or -1. */
long interim_count(enum finding_kind kind);
/* The path may be NULL. Says whether the report was made. */
bool interim_report(const char *json_path, bool prints);
