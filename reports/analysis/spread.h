/* How peaks and traffic differ between the processes of a job. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

struct member {
    json_int_t id; /* its rank, or else its pid */
    bool is_rank;
    json_int_t peaks[3], copied;
};

struct member member_of(const json_t *report);
/* Adds "spread", and "members" for a job that is small enough to list. Reorders the members. */
void spread_describe(json_t *job, struct member *members, size_t count);
