/* Looks the functions up, since we link no libpython. */
#include "backends/frameworks/python/c_api.h"

#include "shim/loader/lookup.h"

#include <dlfcn.h>

bool python_api_find(struct python_api *api)
{
    bool has_all = true;
#define FIND(result, name, ...)                   \
    api->name = lookup_real(RTLD_DEFAULT, #name); \
    has_all &= api->name != 0;
    PYTHON_FUNCTIONS(FIND)
    return has_all;
}
