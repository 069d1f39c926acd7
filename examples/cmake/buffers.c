/* Frees a buffer as often as its argument says. It needs no GPU. */
#include <spacesan.h>
#include <stdlib.h>

int main(int count, char **arguments)
{
    void *buffer = spacesan_allocate(SPACESAN_HOST, "cells", 1000);
    for (long frees = count > 1 ? strtol(arguments[1], NULL, 10) : 1; frees > 0; frees--)
        spacesan_deallocate(buffer);
    return !buffer;
}
