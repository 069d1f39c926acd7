/* The JSON that the page's script reads. page/types.d.ts declares it. */
#pragma once

#include "reports/analysis/overview.h"

void page_data_write(FILE *out, const struct overview *overview);
