/* Lets the kernel try an address first. */
#include "core/host/peek.h"

#include "core/host/address_space.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/*
 * An invalid rt_sigprocmask serves as a probe that every sandbox allows. The kernel reads the set
 * of signals before it refuses the operation, so EFAULT says that the address is unreadable.
 */
bool peek_is_possible(uintptr_t address)
{
    const long no_operation = -1;
    int program_errno = errno;
    bool is_readable = address >= SMALLEST_PAGE &&
                       syscall(SYS_rt_sigprocmask, no_operation, address - address % WORD, NULL,
                               sizeof(uint64_t)) != 0 &&
                       errno != EFAULT;
    errno = program_errno;
    return is_readable;
}

/* host_read comes first because it is safe even while another thread unmaps the memory. */
__attribute__((no_sanitize("address", "thread"))) bool peek(void *into, uintptr_t address,
                                                            size_t size)
{
    for (size_t at = host_read(into, address, size), first = at; at < size; at++) {
        if ((at == first || (address + at) % SMALLEST_PAGE == 0) && !peek_is_possible(address + at))
            return false;
        ((char *)into)[at] = ((const volatile char *)address)[at];
    }
    return true;
}

bool peek_string(char *into, uintptr_t address, size_t capacity)
{
    enum { PIECE = 256 }; /* an aligned piece lies within one page */
    for (size_t at = 0, size = 0; at + PIECE <= capacity; at += size) {
        size = PIECE - (address + at) % PIECE;
        if (!peek(into + at, address + at, size))
            return false;
        if (memchr(into + at, '\0', size))
            return true;
    }
    return false;
}
