/* Interposes free(), to catch pinned and managed memory on its way into the wrong heap. */
#pragma once

void libc_free_watch(void);
