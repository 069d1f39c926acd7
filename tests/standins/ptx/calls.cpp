/* Frames, calls and returns, and the functions that the driver provides. */
#include "tests/standins/ptx/machine.h"

#include <cstring>

/* As on a GPU, a small overrun of a local array is no fault. */
constexpr size_t SLACK = 256, FRAME_ALIGNMENT = 128, MOST_STACK = 1 << 19;

static void push_frame(Thread &thread, const Function &function, size_t base)
{
    if (base > MOST_STACK)
        throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS, base};
    thread.frame = {function.code.data(), &function, thread.registers.size(), base};
    thread.registers.resize(thread.registers.size() + function.registers, GARBAGE);
    thread.stack.resize(base + function.frame_size + SLACK, char(GARBAGE));
}

void enter_kernel(Thread &thread)
{
    const Grid &grid = thread.block->grid;
    push_frame(thread, *static_cast<const Function *>(grid.kernel.code), SLACK);
    memcpy(&thread.stack[SLACK], grid.launch.arguments, grid.kernel.argument_bytes);
}

/* An argument or a result is a variable in parameter space, or else a plain value. */
static bool is_variable(const Operand &operand)
{
    return operand.symbol && operand.symbol->space == Space::param;
}

static std::vector<std::string> gather(const Thread &thread, const std::vector<Operand> &sources)
{
    std::vector<std::string> values;
    for (const Operand &source : sources)
        if (u64 value = thread.read(source); is_variable(source))
            values.emplace_back(&thread.stack[value], source.symbol->size);
        else
            values.emplace_back(reinterpret_cast<char *>(&value), sizeof value);
    return values;
}

static u64 value_of(const std::string &bytes)
{
    u64 value = 0;
    bytes.copy(reinterpret_cast<char *>(&value), sizeof value);
    return value;
}

static void scatter(Thread &thread, const std::vector<Operand> &targets,
                    const std::vector<std::string> &values)
{
    if (targets.size() != values.size())
        throw Fault{CUDA_ERROR_ILLEGAL_INSTRUCTION, 0};
    for (size_t i = 0; i < targets.size(); i++)
        if (is_variable(targets[i]))
            values[i].copy(&thread.stack[thread.read(targets[i])], targets[i].symbol->size);
        else
            thread.write(targets[i], value_of(values[i]));
}

static std::string string_at(Thread &thread, u64 address)
{
    std::string text;
    while (char letter = *locate(thread, Space::generic, address++, 1))
        text += letter;
    return text;
}

static void print(Thread &thread, const std::string &format, u64 arguments)
{
    for (size_t at = 0; at < format.size(); at++) {
        size_t end = format.find_first_of("%cdiouxXpseEfgGaA", at + 1);
        if (format[at] != '%' || end == std::string::npos || format[end] == '%') {
            putchar(format[at]);
            at += format[at] == '%';
            continue;
        }
        std::string field = format.substr(at, end + 1 - at);
        size_t size = field.find_first_of("lzpseEfgGaA") == std::string::npos ? 4 : 8;
        arguments = round_up(arguments, size) + size;
        u64 value = value_of({locate(thread, Space::generic, arguments - size, size), size});
        if (format[end] == 's')
            printf(field.c_str(), string_at(thread, value).c_str());
        else if (strchr("eEfgGaA", format[end]))
            printf(field.c_str(), __builtin_bit_cast(double, value));
        else
            printf(field.c_str(), value);
        at = end;
    }
}

bool is_builtin(const std::string &name)
{
    return name == "vprintf" || name == "malloc" || name == "free" || name == "__assertfail";
}

static u64 run_builtin(Thread &thread, const std::string &name,
                       const std::vector<std::string> &arguments)
{
    const ptx_memory &memory = thread.block->grid.memory;
    u64 first = value_of(arguments.at(0));
    if (name == "malloc")
        return memory.allocate(first, false);
    if (name == "free")
        memory.release(first);
    else if (name == "vprintf")
        print(thread, string_at(thread, first), value_of(arguments.at(1)));
    else
        throw Fault{CUDA_ERROR_ASSERT, 0};
    return 0;
}

/* The operands are: (results), function, (arguments). Either list may be missing. */
static const std::vector<Operand> &results_of(const Instruction &in)
{
    return in.operands[0].items;
}

void call(Thread &thread, const Instruction &in)
{
    size_t at = in.operands.at(0).kind == Operand::LIST;
    u64 address = thread.read(in.operands.at(at));
    if (!is_function(address))
        throw Fault{CUDA_ERROR_INVALID_PC, address};
    const Function &callee = *reinterpret_cast<const Function *>(address);
    std::vector<std::string> arguments;
    if (at + 1 < in.operands.size())
        arguments = gather(thread, in.operands[at + 1].items);
    if (!callee.is_defined) {
        Operand result{Operand::NUMBER, false, run_builtin(thread, callee.name, arguments)};
        return scatter(thread, results_of(in), gather(thread, {results_of(in).size(), result}));
    }
    thread.callers.push_back(thread.frame);
    size_t end = thread.frame.base + thread.frame.function->frame_size;
    push_frame(thread, callee, round_up(end + 1, FRAME_ALIGNMENT));
    scatter(thread, callee.parameters, arguments);
}

void leave(Thread &thread)
{
    if (thread.callers.empty()) {
        thread.state = Thread::EXITED;
        return;
    }
    std::vector<std::string> results = gather(thread, thread.frame.function->results);
    thread.registers.resize(thread.frame.registers);
    thread.frame = thread.callers.back();
    thread.callers.pop_back();
    scatter(thread, results_of(thread.current()), results);
}
