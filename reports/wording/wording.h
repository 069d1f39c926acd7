/* Puts findings into words. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* Adds "message", one line, and "explanation", an array of further lines. */
void wording_apply(json_t *finding);

struct phrase {
    char text[64];
};
/* 404 B, 4.00 MiB, 480 MiB */
struct phrase wording_size(json_int_t bytes);
/* 1 block, 2 blocks, 2 launches */
struct phrase wording_count(json_int_t count, const char *noun);
/* 12 us, 3.4 ms */
struct phrase wording_time(json_int_t nanoseconds);
