/* The report as text. */
#pragma once

#include <jansson.h>
#include <stdio.h>

void text_render(const json_t *report, FILE *out);
