/* The library's half of growth; reports/analysis/growth.c is the other. Needs the lock. */
#pragma once

/* Adds a finding for each site that may be part of a line that grows. */
void growth_judge(void);
