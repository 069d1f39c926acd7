/* Reads what the kernel hands to a signal handler. */
#include "core/host/deliveries.h"

#include "core/host/address_space.h"
#include "core/host/arch.h"

const char *signal_crash_name(int number)
{
    static const char *const names[NSIG] = {
        [SIGSEGV] = "SIGSEGV", [SIGBUS] = "SIGBUS", [SIGILL] = "SIGILL",  [SIGFPE] = "SIGFPE",
        [SIGTRAP] = "SIGTRAP", [SIGSYS] = "SIGSYS", [SIGABRT] = "SIGABRT"};
    return names[number];
}

bool signal_is_crash(int number)
{
    return signal_crash_name(number);
}

struct delivery delivery_of(int number, const siginfo_t *info, const ucontext_t *context)
{
    bool is_fault = signal_is_crash(number) && info->si_code > 0;
    return (struct delivery){number, is_fault, is_fault ? (uintptr_t)info->si_addr : 0,
                             arch_instruction(context), arch_stack_pointer(context)};
}

/* The access was just below the stack pointer, or in a frame that has itself left the stack. */
bool delivery_is_stack_overflow(const struct delivery *delivery)
{
    enum { REACH_BELOW = 1 << 16, LARGEST_FRAME = 1 << 30 };
    uintptr_t address = delivery->address, top = delivery->stack_pointer;
    char byte = 0;
    if (delivery->number != SIGSEGV || !delivery->is_fault || address == delivery->instruction)
        return false;
    return address < top ? top - address < REACH_BELOW
                         : address - top < LARGEST_FRAME && !host_read(&byte, top, 1);
}
