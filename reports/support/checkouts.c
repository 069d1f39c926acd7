/* Paths are compared as texts first, since a report may be from another machine. */
#include "reports/support/checkouts.h"

#include "reports/support/fail.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *path_tidied(struct storage *storage, const char *path)
{
    char *tidy = storage_allocate(storage, strlen(path) + 2, 1), *end = tidy;
    char *fixed = tidy; /* a ".." cannot remove what lies before this */
    bool is_absolute = *path == '/';
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        bool is_up = length == 2 && strncmp(path, "..", 2) == 0;
        if (is_up && end > fixed) {
            end = memrchr(tidy, '/', end - tidy);
        } else if (is_up ? !is_absolute : length > 1 || *path != '.') {
            *end++ = '/';
            end = mempcpy(end, path, length);
            fixed = is_up ? end : fixed;
        }
    }
    *end = '\0';
    return end == tidy ? (is_absolute ? "/" : ".") : tidy + !is_absolute;
}

const char *checkout_around(struct storage *storage, const char *path)
{
    if (!path || *path != '/')
        return NULL;
    char *folder = storage_adopt(storage, strdup(path_tidied(storage, path)));
    for (; *folder; *strrchr(folder, '/') = '\0') {
        char *mark = format("%s/.git", folder);
        bool is_checkout = access(mark, F_OK) == 0;
        free(mark);
        if (is_checkout)
            return folder;
    }
    return NULL;
}

static const char *rest_after(const char *folder, const char *path)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static const char *without_links(struct storage *storage, const char *path)
{
    char *real = realpath(path, NULL);
    return real ? storage_adopt(storage, real) : path;
}

const char *path_within(struct storage *storage, const char *folder, const char *path)
{
    const char *rest = rest_after(folder, path);
    if (rest || *path != '/')
        return rest;
    return rest_after(without_links(storage, folder), without_links(storage, path));
}
