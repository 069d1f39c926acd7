/* Makes a report's tables of memory and traffic out of a record's. */
#pragma once

#include "reports/symbols/folding.h"

enum { MOST_TRAFFIC_SITES = 200 };

/* Resolves the stacks, joins the rows of one line, and puts the largest first. */
struct holders tables_of_holders(struct resolver resolver, struct raw_holders raws);
void tables_add_memory(struct resolver resolver, struct raw_usages raws);
/* Reorders the raw rows. */
void tables_add_traffic(struct resolver resolver, struct raw_traffic_sites raws);

/* Each adds the row to the one that agrees with it, which the index finds, or appends a copy. */
void tables_join_traffic(struct storage *storage, struct traffic_rows *rows, struct index *index,
                         struct traffic row);
void tables_join_traffic_site(struct storage *storage, struct traffic_sites *rows,
                              struct index *index, struct traffic_site row);
