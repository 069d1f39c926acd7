/* Both compilers write a name in lower case, after capitals that tell its scopes. */
#include "reports/symbols/fortran_names.h"

#include <ctype.h>
#include <string.h>

const char *fortran_source_name(const char *symbol)
{
    const char *mark = strncmp(symbol, "__", 2) == 0 ? strstr(symbol, "_MOD_") : NULL;
    if (mark && islower((unsigned char)mark[strlen("_MOD_")])) /* gfortran: __module_MOD_name */
        return mark + strlen("_MOD_");
    if (strncmp(symbol, "_QM", 3) != 0 && strncmp(symbol, "_QF", 3) != 0 &&
        strncmp(symbol, "_QP", 3) != 0)
        return symbol;
    const char *name = symbol; /* flang: _QMmoduleFfunctionEname */
    for (const char *at = symbol; *at; at++)
        name = isupper((unsigned char)*at) ? at + 1 : name;
    return islower((unsigned char)*name) ? name : symbol;
}
