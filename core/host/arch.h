/*
 * Everything that depends on the processor.
 *
 * ARCH_ROUTED_FUNCTION defines a function of two arguments that asks route(first, second, caller)
 * for a function and jumps to it, so that this function sees the original return address.
 * ARCH_STACK_SWITCH defines name(data, function, top), which calls function(data) on another stack.
 * ARCH_CALL_INTO defines name(result, function, first, second), which calls a function that returns
 * a large struct, and has it written straight to `result`.
 * ARCH_PREFACED_FUNCTION defines a function of two arguments and any result. It calls preface(),
 * and jumps to the function that this returns.
 * ARCH_WIPING_FUNCTION defines a function that zeroes the next KiB of stack, and jumps to another.
 * arch_branch_target says where these bytes would lead if they were a direct call or jump, or 0.
 * arch_least_load says how many bytes an instruction that reads memory is sure to read, up to 8.
 * ARCH_WIDE_VECTORS lets a function use wider vectors than every such processor has.
 */
#pragma once

#include "core/host/address_space.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#define ARCH_FUNCTION(name, body)                                                                  \
    __asm__(".pushsection .text\n.balign 16\n.globl " #name "\n.type " #name ", %function\n" #name \
            ":\n.cfi_startproc\n" body ".cfi_endproc\n"                                            \
            ".size " #name ", . - " #name "\n.popsection")

#if defined(__x86_64__)

#define ARCH_OLDEST_GLIBC "GLIBC_2.2.5"

/* The loader chooses among the clones before a sanitizer is ready. Old clangs lack them. */
#if !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define ARCH_WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#endif

#define ARCH_ROUTED_FUNCTION(name, route)              \
    ARCH_FUNCTION(name, "endbr64\n"                    \
                        "mov (%rsp), %rdx\n"           \
                        "sub $24, %rsp\n"              \
                        ".cfi_adjust_cfa_offset 24\n"  \
                        "mov %rdi, (%rsp)\n"           \
                        "mov %rsi, 8(%rsp)\n"          \
                        "call " #route "\n"            \
                        "mov (%rsp), %rdi\n"           \
                        "mov 8(%rsp), %rsi\n"          \
                        "add $24, %rsp\n"              \
                        ".cfi_adjust_cfa_offset -24\n" \
                        "jmp *%rax\n")

#define ARCH_WIPING_FUNCTION(name, next)             \
    ARCH_FUNCTION(name, "endbr64\n"                  \
                        "mov $-1024, %r11\n"         \
                        "1: movq $0, (%rsp, %r11)\n" \
                        "add $8, %r11\n"             \
                        "jnz 1b\n"                   \
                        "jmp " #next "\n")

#define ARCH_PREFACED_FUNCTION(name, preface)          \
    ARCH_FUNCTION(name, ".hidden " #name "\n"          \
                        "endbr64\n"                    \
                        "sub $24, %rsp\n"              \
                        ".cfi_adjust_cfa_offset 24\n"  \
                        "mov %rdi, (%rsp)\n"           \
                        "mov %rsi, 8(%rsp)\n"          \
                        "mov %rdx, 16(%rsp)\n"         \
                        "call " #preface "\n"          \
                        "mov (%rsp), %rdi\n"           \
                        "mov 8(%rsp), %rsi\n"          \
                        "mov 16(%rsp), %rdx\n"         \
                        "add $24, %rsp\n"              \
                        ".cfi_adjust_cfa_offset -24\n" \
                        "jmp *%rax\n")

#define ARCH_CALL_INTO(name)                  \
    ARCH_FUNCTION(name, ".hidden " #name "\n" \
                        "mov %rsi, %rax\n"    \
                        "mov %rdx, %rsi\n"    \
                        "mov %rcx, %rdx\n"    \
                        "jmp *%rax\n")

#define ARCH_STACK_SWITCH(name)                        \
    ARCH_FUNCTION(name, ".hidden " #name "\n"          \
                        "push %rbp\n"                  \
                        ".cfi_adjust_cfa_offset 8\n"   \
                        ".cfi_rel_offset %rbp, 0\n"    \
                        "mov %rsp, %rbp\n"             \
                        ".cfi_def_cfa_register %rbp\n" \
                        "mov %rdx, %rsp\n"             \
                        "call *%rsi\n"                 \
                        "leave\n"                      \
                        ".cfi_def_cfa %rsp, 8\n"       \
                        "ret\n")

static inline uintptr_t arch_instruction(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RIP];
}

static inline uintptr_t arch_stack_pointer(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RSP];
}

static inline bool arch_fault_is_write(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_ERR] & 2;
}

enum { ARCH_BRANCH_SIZE = 5 };

static inline uintptr_t arch_branch_target(const char *bytes, uintptr_t address)
{
    enum { CALL = 0xe8, JUMP = 0xe9 };
    unsigned char opcode = *bytes;
    int32_t distance = 0;
    memcpy(&distance, bytes + 1, sizeof distance);
    return opcode == CALL || opcode == JUMP ? address + ARCH_BRANCH_SIZE + distance : 0;
}

enum { ARCH_LONGEST_INSTRUCTION = 20 }; /* with room for the decoder to look ahead */

static inline bool arch_is_among(uint8_t byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* `prefix` is 0x66, 0xf2, 0xf3 or 0, and `table` counts the escapes 0f, 0f 38 and 0f 3a from 1. */
static inline size_t arch_least_load_of(uint8_t prefix, unsigned table, uint8_t opcode,
                                        bool is_wide)
{
    size_t integer = is_wide ? 8 : prefix == 0x66 ? 2 : 4, element = is_wide ? 8 : 4;
    if (table == 0 && opcode >= 0xd8 && opcode <= 0xdf) /* x87 */
        return opcode < 0xdc ? 4 : opcode < 0xde ? 8 : 2;
    if (table == 0 && opcode == 0xa4) /* a repeated movsb is a large memcpy */
        return prefix == 0xf3 ? 8 : 1;
    if (table == 0)
        return opcode == 0x63 ? 4 : opcode % 2 ? integer : 1;
    if (table == 1 && arch_is_among(opcode, "\xb6\xb7\xbe\xbf\xc4")) /* these widen */
        return opcode % 2 + 1;
    if (table == 1 && (opcode >> 4 == 4 || (opcode >= 0xa0 && opcode < 0xc2)))
        return integer;
    if (table == 1 && arch_is_among(opcode, "\x2a\x6e")) /* from an integer */
        return element;
    if (table == 1 && prefix == 0xf3) /* a float, but for two moves */
        return arch_is_among(opcode, "\x6f\x7e") ? 8 : 4;
    if (table == 1)
        return !prefix && arch_is_among(opcode, "\x2e\x2f") ? 4 : 8;
    if (arch_is_among(opcode, "\x20\x22\x32\x78\x79\xf0\xf1")) /* these may take single bytes */
        return 1;
    return arch_is_among(opcode, "\x0b\x19\x59") ? 8 : element;
}

static inline size_t arch_least_load(const uint8_t *code)
{
    static const uint8_t implied[] = {0, 0x66, 0xf3, 0xf2};
    uint8_t prefix = 0;
    for (int i = 0; i < 14 && arch_is_among(*code, "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3");
         i++, code++)
        prefix = arch_is_among(*code, "\x66\xf2\xf3") ? *code : prefix;
    if (*code == 0xc5) /* VEX */
        return arch_least_load_of(implied[code[1] & 3], 1, code[2], false);
    if (*code == 0xc4 || *code == 0x62) /* VEX in three bytes, and EVEX */
        return arch_least_load_of(implied[code[2] & 3], code[1] & 7, code[*code == 0xc4 ? 3 : 4],
                                  code[2] >> 7);
    bool has_rex = *code >> 4 == 4, is_wide = has_rex && *code & 8;
    code += has_rex;
    unsigned table = *code != 0x0f ? 0 : code[1] == 0x38 ? 2 : code[1] == 0x3a ? 3 : 1;
    return arch_least_load_of(prefix, table, code[table < 2 ? table : 2], is_wide);
}

#elif defined(__aarch64__)

#define ARCH_OLDEST_GLIBC "GLIBC_2.17"

#define ARCH_ROUTED_FUNCTION(name, route)              \
    ARCH_FUNCTION(name, "hint 34\n" /* bti c */        \
                        "stp x29, x30, [sp, -32]!\n"   \
                        ".cfi_adjust_cfa_offset 32\n"  \
                        ".cfi_rel_offset x30, 8\n"     \
                        "stp x0, x1, [sp, 16]\n"       \
                        "mov x2, x30\n"                \
                        "bl " #route "\n"              \
                        "mov x16, x0\n"                \
                        "ldp x0, x1, [sp, 16]\n"       \
                        "ldp x29, x30, [sp], 32\n"     \
                        ".cfi_adjust_cfa_offset -32\n" \
                        ".cfi_restore x30\n"           \
                        "br x16\n")

#define ARCH_WIPING_FUNCTION(name, next)          \
    ARCH_FUNCTION(name, "hint 34\n"               \
                        "mov x16, -1024\n"        \
                        "1: str xzr, [sp, x16]\n" \
                        "adds x16, x16, 8\n"      \
                        "b.ne 1b\n"               \
                        "b " #next "\n")

#define ARCH_PREFACED_FUNCTION(name, preface)          \
    ARCH_FUNCTION(name, ".hidden " #name "\n"          \
                        "stp x0, x1, [sp, -32]!\n"     \
                        ".cfi_adjust_cfa_offset 32\n"  \
                        "stp x8, x30, [sp, 16]\n"      \
                        ".cfi_rel_offset x30, 24\n"    \
                        "bl " #preface "\n"            \
                        "mov x16, x0\n"                \
                        "ldp x8, x30, [sp, 16]\n"      \
                        "ldp x0, x1, [sp], 32\n"       \
                        ".cfi_adjust_cfa_offset -32\n" \
                        ".cfi_restore x30\n"           \
                        "br x16\n")

#define ARCH_CALL_INTO(name)                  \
    ARCH_FUNCTION(name, ".hidden " #name "\n" \
                        "mov x8, x0\n"        \
                        "mov x16, x1\n"       \
                        "mov x0, x2\n"        \
                        "mov x1, x3\n"        \
                        "br x16\n")

#define ARCH_STACK_SWITCH(name)                       \
    ARCH_FUNCTION(name, ".hidden " #name "\n"         \
                        "stp x29, x30, [sp, -16]!\n"  \
                        ".cfi_adjust_cfa_offset 16\n" \
                        ".cfi_rel_offset x29, 0\n"    \
                        ".cfi_rel_offset x30, 8\n"    \
                        "mov x29, sp\n"               \
                        ".cfi_def_cfa_register x29\n" \
                        "mov sp, x2\n"                \
                        "blr x1\n"                    \
                        "mov sp, x29\n"               \
                        "ldp x29, x30, [sp], 16\n"    \
                        ".cfi_def_cfa sp, 0\n"        \
                        ".cfi_restore x29\n"          \
                        ".cfi_restore x30\n"          \
                        "ret\n")

static inline uintptr_t arch_instruction(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

static inline uintptr_t arch_stack_pointer(const ucontext_t *context)
{
    return context->uc_mcontext.sp;
}

/* Linux passes the fault's syndrome on. Emulators do not, but a plain store shows in its opcode. */
static inline bool arch_fault_is_write(const ucontext_t *context)
{
    enum { SYNDROME_WRITE = 1 << 6, OPCODE_LOAD = 1 << 22 };
    const unsigned char *at = context->uc_mcontext.__reserved;
    for (const struct _aarch64_ctx *head; (head = (const void *)at)->magic; at += head->size)
        if (head->magic == ESR_MAGIC)
            return ((const struct esr_context *)head)->esr & SYNDROME_WRITE;
    uint32_t opcode = OPCODE_LOAD;
    host_read(&opcode, arch_instruction(context), sizeof opcode);
    return !(opcode & OPCODE_LOAD);
}

enum { ARCH_BRANCH_SIZE = 4 };

static inline uintptr_t arch_branch_target(const char *bytes, uintptr_t address)
{
    enum { OPCODE_BITS = 0x7c000000, B_OR_BL = 0x14000000 };
    uint32_t code = 0;
    memcpy(&code, bytes, sizeof code);
    bool is_branch = address % ARCH_BRANCH_SIZE == 0 && (code & OPCODE_BITS) == B_OR_BL;
    return is_branch ? address + (int32_t)(code << 6) / 16 : 0; /* 26 signed bits, in words */
}

enum { ARCH_LONGEST_INSTRUCTION = 4 };

static inline size_t arch_least_load(const uint8_t *bytes)
{
    enum { ONE_REGISTER = 7, PAIR = 5, VECTORS = 0x0c, IS_VECTOR = 1 << 26, IS_QUAD = 1 << 23 };
    uint32_t code = 0;
    memcpy(&code, bytes, sizeof code);
    if ((code >> 27 & 7) == ONE_REGISTER)
        return code & IS_VECTOR && code & IS_QUAD ? 8 : 1U << (code >> 30);
    return (code >> 27 & 7) == PAIR || (code >> 24 & 0xbf) == VECTORS ? 8 : 1;
}

#else
#error "spacesan has not been ported to this processor: see core/host/arch.h"
#endif

#ifndef ARCH_WIDE_VECTORS
#define ARCH_WIDE_VECTORS
#endif
