/* Puts off the frees that LLVM's runtime makes during one of our calls, until it has returned. */
#pragma once

/* Must come first, or the two below do nothing. It may take the loader's lock. */
void late_frees_set_up(const char *runtime_file);
/* What the runtime frees on this thread between these two is freed at the second. */
void late_frees_begin(void);
void late_frees_end(void);
