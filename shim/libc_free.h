/* Interposes free(), to catch pinned and managed memory on its way into the wrong heap. */
#pragma once

#include <stdbool.h>

extern bool libc_free_is_watched;
