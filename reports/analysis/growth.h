/* The command's half of the kind growth. core/checks/waste/growth.c has the other. */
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
