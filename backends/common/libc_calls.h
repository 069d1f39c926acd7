/* Keeps closed pages away from the calls of libc that hand memory to the kernel. */
#pragma once

/* Before pages may be closed, these redirect the calls in all files that are loaded by now. */

/* A download's pages are closed only for a moment, so the calls that move data are enough. */
void libc_calls_redirect_for_downloads(void);
void libc_calls_redirect_for_variables(void);
