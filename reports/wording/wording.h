/* Puts findings into words. */
#pragma once

#include "reports/model/findings.h"

/* Sets the message and the explanation. */
void wording_apply(struct storage *storage, struct finding *finding);

struct phrase {
    char text[64];
};
/* 404 B, 4.00 MiB, 480 MiB */
struct phrase wording_size(long long bytes);
/* 1 block, 2 blocks, 2 launches */
struct phrase wording_count(long long count, const char *noun);
/* 12 us, 3.4 ms */
struct phrase wording_time(long long nanoseconds);
