/* Says what a run has checked, what it has not, and what would show more. */
#pragma once

#include "reports/model/report.h"

#define NO_GPU_CALL "no process made a GPU call"

struct coverage {
    struct texts checked, unchecked;
};

/* False if some block is only a note because its process was cut short or could not be searched. */
bool coverage_includes_leaks(const struct report *report);
struct coverage coverage_of(struct storage *storage, const struct report *report);
/* Sentences on the flags of the compiler and of spacesan that would tell more about this run. */
struct texts coverage_hints(struct storage *storage, const struct report *report);
/* The shares of blocks that strict mode has padded, or NULL if it saw none. To be freed. */
char *coverage_of_padding(const struct strict_counts *strict);
