/* What `spacesan diff` finds between two reports. It points into both. */
#pragma once

#include "reports/model/findings.h"

struct changed_figure {
    const char *name;
    long long old, new;
};
DECLARE_LIST(changed_figures, struct changed_figure);

/* The holder's bytes are what it has gained. */
struct grown_site {
    long long old, new;
    struct holder holder;
};
DECLARE_LIST(grown_sites, struct grown_site);

struct changes {
    struct texts regressions;
    struct findings new, worse, fixed;
    struct findings unchecked; /* gone, but the new run would not have seen them */
    struct changed_figures figures;
    struct grown_sites grown;
};
