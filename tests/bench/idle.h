/* What the idle driver and the idle PyTorch offer beyond the real ones. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* A function's handle is its number times this, plus the size of its one parameter. */
enum { IDLE_KERNEL_STEP = 1 << 16 };

void *idle_tensor_new(void);
void idle_tensor_delete(void *tensor);

#ifdef __cplusplus
}
#endif
