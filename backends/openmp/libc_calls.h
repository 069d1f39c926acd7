/* Keeps closed pages away from the calls of libc that hand memory to the kernel. */
#pragma once

/* Before pages may be closed: redirects those calls in all files that are loaded by now. */
void libc_calls_redirect(void);
