/* Splits the use of memory over time among the lines of the program. */
#pragma once

#include "reports/model/tables.h"

struct site_history {
    struct holder holder;
    struct numbers changes; /* pairs of a step and the bytes from that step on */
};
DECLARE_LIST(site_histories, struct site_history);

/* The lines that held most, each with its bytes in every one of the steps. */
struct timeline_lines timeline_lines_of(struct storage *storage, struct site_histories sites,
                                        size_t steps);
