/* The library's half of the kind growth. reports/analysis/growth.c has the other. Needs the lock.
 */
#pragma once

/* Adds a finding for each site that may be part of a line that grows. */
void growth_judge(void);
