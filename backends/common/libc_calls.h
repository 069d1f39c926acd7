/* Keeps closed pages away from the calls of libc that hand memory to the kernel. */
#pragma once

/* Before pages may be closed, these redirect the calls in all files that are loaded by now. */

/* Only a racing program meets a download's closed pages, so the common calls are enough. */
void libc_calls_redirect_for_downloads(void);
void libc_calls_redirect_for_variables(void);
