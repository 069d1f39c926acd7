/* How this process was started. Safe in a signal handler. */
#pragma once

#include <stdint.h>

/* Its arguments, as core/base/command_line.h writes them. */
const char *invocation_command(void);
/* The test that started it, or the worker of a test suite that it is. Else NULL. */
const char *invocation_test(void);
/* In milliseconds since 1970. */
uint64_t invocation_time(void);
