/* Everything that depends on the processor. */
#pragma once

#if defined(__x86_64__)

#define ARCH_OLDEST_GLIBC "GLIBC_2.2.5"

/*
 * Defines a function of two arguments that asks route(first, second, caller) for a function and
 * jumps to it, so that this function sees the original return address.
 */
#define ARCH_ROUTED_FUNCTION(name, route)              \
    __asm__(".pushsection .text\n"                     \
            ".globl " #name "\n"                       \
            ".type " #name ", @function\n" #name ":\n" \
            ".cfi_startproc\n"                         \
            "endbr64\n"                                \
            "mov (%rsp), %rdx\n"                       \
            "sub $24, %rsp\n"                          \
            ".cfi_adjust_cfa_offset 24\n"              \
            "mov %rdi, (%rsp)\n"                       \
            "mov %rsi, 8(%rsp)\n"                      \
            "call " #route "\n"                        \
            "mov (%rsp), %rdi\n"                       \
            "mov 8(%rsp), %rsi\n"                      \
            "add $24, %rsp\n"                          \
            ".cfi_adjust_cfa_offset -24\n"             \
            "jmp *%rax\n"                              \
            ".cfi_endproc\n"                           \
            ".size " #name ", . - " #name "\n"         \
            ".popsection")

/* Of a signal handler's ucontext_t. */
#define ARCH_INSTRUCTION(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define ARCH_FAULT_IS_WRITE(context) (((context)->uc_mcontext.gregs[REG_ERR] & 2) != 0)

#else
#error "spacesan has not been ported to this processor: see shim/arch.h"
#endif
