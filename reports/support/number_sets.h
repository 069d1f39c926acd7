/* Sets of ranks or pids, as sorted runs: all ranks of a large job take no more room than one. */
#pragma once

#include "reports/support/lists.h"

struct number_run {
    long long first, last;
};
DECLARE_LIST(number_set, struct number_run);

void number_set_add(struct storage *storage, struct number_set *set, long long number);
/* Adds those of a text such as "0-3,7", which may be NULL. */
void number_set_add_text(struct storage *storage, struct number_set *set, const char *text);
const char *number_set_text(struct storage *storage, struct number_set set);
long long number_set_count(struct number_set set);
/* The numbers from 0 up to, but without, the end that are not in the set. */
struct number_set number_set_complement(struct storage *storage, struct number_set set,
                                        long long end);
