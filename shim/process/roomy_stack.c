/* The stack is mapped for each call, so that no thread ever waits for another's. */
#include "shim/process/roomy_stack.h"

#include "core/host/arch.h"
#include "shim/loader/real_signals.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SIZE = 1 << 20 };

__attribute__((visibility("hidden"))) void call_on_stack(void *data, void (*function)(void *),
                                                         void *top);
ARCH_STACK_SWITCH(call_on_stack);

void roomy_stack_call(void (*function)(void *), void *data)
{
    /*
     * Signals are blocked, because the kernel sees that we have left the alternate stack, and would
     * put the next signal's frame over the frames that we still have there.
     */
    sigset_t before;
    signals_block_all(&before);
    long stack = syscall(SYS_mmap, NULL, (size_t)SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0L);
    if (stack == -1) {
        function(data);
    } else {
        call_on_stack(data, function, (char *)stack + SIZE);
        syscall(SYS_munmap, stack, (size_t)SIZE);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
