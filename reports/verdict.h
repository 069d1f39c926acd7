/* Decides whether a run passes. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Sets "verdict" by the options. A stored one stands unless the options ask for something. */
void verdict_apply(json_t *report);
bool verdict_passed(const json_t *report);
/* Whether an option about the verdict was set. */
bool verdict_is_asked_for(void);
