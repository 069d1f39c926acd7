/* Gives a function a frame and a name of its own, however much the compiler optimises. */
#pragma once

#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif
