/* A module of PTX, parsed. */
#pragma once

#include "tests/standins/ptx/ptx.h"

#include <deque>
#include <string>
#include <string_view>
#include <vector>

using u64 = uint64_t;
using s64 = int64_t;

/* Opcodes and modifiers are known by their hashes, so that a switch can say: case "add"_w. */
using Word = u64;
constexpr Word word_of(std::string_view text)
{
    Word hash = 0;
    for (char letter : text)
        hash = hash * 131 + letter;
    return hash;
}
constexpr Word operator""_w(const char *text, size_t size)
{
    return word_of({text, size});
}

inline u64 round_up(u64 value, u64 unit)
{
    return (value + unit - 1) / unit * unit;
}

struct Type {
    char kind = 0; /* b, u, s, f, or p for a predicate */
    unsigned bits = 0;
};

enum class Space { generic, global, constant, shared, local, param, code };

/* A variable or a function. Local variables and parameters lie in their function's frame. */
struct Symbol {
    std::string name;
    Space space = Space::code;
    u64 address = 0; /* in its space, or from the start of the frame */
    size_t size = 0, alignment = 1;
    bool is_defined = false, is_managed = false;
};

/* Its value is the number, plus the register or the symbol's address. Brackets are dropped. */
struct Operand {
    enum Kind { NONE, NUMBER, DOUBLE, REGISTER, SPECIAL, SYMBOL, LIST } kind = NONE;
    bool is_negated = false;
    u64 number = 0; /* for a label, its instruction; for a special register, its axis */
    u64 index = 0;  /* of a register; for a special one, its word */
    Symbol *symbol = nullptr;
    std::vector<Operand> items;
    bool is_predicate = false;
};

struct Instruction {
    Word opcode = 0;         /* 0 if one of its modifiers is unknown */
    Word mode = 0;           /* the first modifier, such as the lt of setp.lt.and.s32 */
    std::vector<Word> flags; /* all modifiers but types, spaces and those without effect here */
    Type type, source;       /* the first type that it names, and the last */
    Space space = Space::generic;
    bool polls = false; /* whether it can see that another thread has done something */
    Operand guard, second_result;
    std::vector<Operand> operands;
    std::string name;
    unsigned line = 0;

    bool has(Word wanted) const
    {
        for (Word flag : flags)
            if (flag == wanted)
                return true;
        return false;
    }
};

/* Its address, as a kernel sees it, is that of this struct. */
struct Function : Symbol {
    const ptx_module *module = nullptr;
    bool is_kernel = false;
    std::vector<Operand> parameters, results;
    std::vector<Instruction> code;
    size_t registers = 0, frame_size = 0, local_bytes = 0;
    unsigned most_threads = 1024;
    std::vector<Symbol *> uses;
    std::vector<ptx_parameter> layout;                      /* of a kernel's arguments */
    std::vector<std::pair<Symbol *, u64>> shared_addresses; /* while this kernel runs */
};

/* A piece of a variable's first value. */
struct Initializer {
    const Symbol *variable;
    size_t offset, size;
    Operand value;
    unsigned shift;
};

struct ptx_module {
    ptx_memory memory;
    std::deque<Symbol> variables;
    std::deque<Function> functions;
    std::vector<Initializer> initializers;
    std::vector<ptx_kernel> kernels;
};

/* As on an H100, the system keeps the first bytes of shared memory. */
constexpr u64 FIRST_SHARED = 0x400;

/* Throws a std::runtime_error that names the line. */
void parse(std::string_view text, ptx_module &module);
/* Whether a module that is loaded has a function at this address. */
bool is_function(u64 address);
