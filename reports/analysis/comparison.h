/* What has changed between two reports. */
#pragma once

#include <jansson.h>

/*
 * {new, worse, fixed: findings; figures: {name, old, new}; grown: sites; regressions: texts}. A
 * figure has regressed if it rose by more than this many percent.
 */
json_t *compare(const json_t *old, const json_t *new, double tolerance);
