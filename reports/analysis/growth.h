/* Decides which lines have grown, from the trends that core/checks/waste/growth.c records. */
#pragma once

#include "reports/model/record.h"

/* One stack that allocates. Its finding has been given names. */
struct growing_site {
    struct finding finding;
    const struct raw_trend *trend;
};
DECLARE_LIST(growing_sites, struct growing_site);

/* Appends one finding for each line whose sites together have grown. */
void growth_judge_lines(struct storage *storage, struct growing_sites sites,
                        struct findings *findings);
