/* A comparison of two reports as text. */
#pragma once

#include "reports/model/changes.h"

void text_render_changes(const struct changes *changes, FILE *out);
