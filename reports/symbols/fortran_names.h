/* The names that Fortran compilers give their symbols. */
#pragma once

/* The name in the source, within the symbol's own text. Any other symbol is returned as it is. */
const char *fortran_source_name(const char *symbol);
