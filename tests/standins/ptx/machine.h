/* The state of a running kernel. */
#pragma once

#include "tests/standins/ptx/program.h"

/* What registers, and shared and local memory, hold before they are written. */
constexpr u64 GARBAGE = 0xa5a5a5a5a5a5a5a5;

struct Grid {
    const ptx_kernel &kernel;
    const ptx_launch &launch;
    const ptx_memory &memory;
    u64 serial, clock;
    u64 workspace;               /* where the blocks of a cooperative launch meet */
    const struct Thread *thread; /* who ran last, and what, for the message on a fault */
    const Instruction *instruction;
};

struct Block {
    Grid &grid;
    u64 index;
    std::vector<char> shared;
};

struct Frame {
    const Instruction *next;
    const Function *function;
    size_t registers, base; /* where it begins among the thread's registers, and in its stack */
};

struct Thread {
    enum State { RUNNING, YIELDED, AT_WARP_BARRIER, AT_BARRIER, EXITED } state = RUNNING;
    unsigned index = 0;
    Frame frame = {};
    std::vector<Frame> callers;
    Block *block = nullptr;
    std::vector<u64> registers;
    std::vector<char> stack; /* its local memory, which holds its parameters too */
    unsigned barriers = 0;   /* a bit for each one that it has arrived at */
    bool carry = false, has_polled = false;

    /* A value has garbage above the bits of its type. See fit(). */
    u64 read(const Operand &operand) const
    {
        return operand.kind == Operand::REGISTER
                   ? (registers[frame.registers + operand.index] + operand.number) ^
                         u64(operand.is_negated)
                   : read_other(operand);
    }
    u64 read_other(const Operand &operand) const;

    void write(const Operand &operand, u64 value)
    {
        if (operand.kind == Operand::REGISTER)
            registers[frame.registers + operand.index] = value;
    }

    /* The instruction that it is running, or waiting at. */
    const Instruction &current() const
    {
        return frame.next[-1];
    }
};

/* Thrown to end the kernel. */
struct Fault {
    CUresult code;
    u64 address;
};
[[noreturn]] void lacks(const Instruction &in);

/* Extends the low bits of a value to 64, by the sign of the type. */
inline u64 fit(u64 value, Type type)
{
    unsigned spare = (64 - type.bits) % 64;
    return type.kind == 's' ? u64(s64(value << spare) >> spare) : value << spare >> spare;
}

/* arithmetic.cpp */
void calculate(Thread &thread, const Instruction &in);
/* The new value that an atomic or a reduction makes of an old one. */
u64 combine(Word operation, Type type, u64 old, u64 b, u64 c);

/* memory.cpp */
char *locate(Thread &thread, Space space, u64 address, size_t size);
/* Returns false if the instruction is not about memory. */
bool access_memory(Thread &thread, const Instruction &in);

/* calls.cpp */
void enter_kernel(Thread &thread);
void call(Thread &thread, const Instruction &in);
void leave(Thread &thread);
bool is_builtin(const std::string &name);

/* barriers.cpp: each lets those threads go on that have waited enough. */
void settle_warp(Thread *lanes, unsigned count);
void settle_barrier(std::vector<Thread> &threads, unsigned barrier, unsigned expected);
/* What the thread's current bar instruction names. The count is 0 for the whole block. */
unsigned barrier_of(const Thread &thread);
unsigned count_of(const Thread &thread);
