/* State spaces, and the instructions that touch memory. */
#include "tests/standins/ptx/machine.h"

#include <cstring>

/*
 * A generic address in a window stands for one in shared, local or parameter space. The windows
 * lie far from all real memory. Global and constant addresses are generic ones too.
 */
constexpr u64 WINDOWS = 0x300000000000, WINDOW_SIZE = 1 << 24;

static u64 window_of(Space space)
{
    return space < Space::shared ? 0 : WINDOWS + u64(space) * WINDOW_SIZE;
}

static Space space_at(u64 address)
{
    for (Space space : {Space::shared, Space::local, Space::param})
        if (address - window_of(space) < WINDOW_SIZE)
            return space;
    return Space::global;
}

char *locate(Thread &thread, Space space, u64 address, size_t size)
{
    if (space == Space::generic)
        return locate(thread, space_at(address), address - window_of(space_at(address)), size);
    char *place = nullptr;
    if (window_of(space)) {
        std::vector<char> &bytes = space == Space::shared ? thread.block->shared : thread.stack;
        address = uint32_t(address);
        place = address + size <= bytes.size() ? &bytes[address] : nullptr;
    } else {
        place = thread.block->grid.memory.reach(address);
    }
    if (address % size || !place)
        throw Fault{address % size ? CUDA_ERROR_MISALIGNED_ADDRESS : CUDA_ERROR_ILLEGAL_ADDRESS,
                    address};
    return place;
}

static char *locate(Thread &thread, Space space, const Operand &address, size_t size)
{
    bool is_named = space == Space::generic && address.symbol;
    return locate(thread, is_named ? address.symbol->space : space, thread.read(address), size);
}

static u64 load(const char *place, Type type)
{
    u64 value = 0;
    memcpy(&value, place, type.bits / 8);
    return fit(value, type);
}

static void transfer(Thread &thread, const Instruction &in, bool stores)
{
    const Operand &data = in.operands.at(stores);
    const Operand *values = data.items.empty() ? &data : data.items.data();
    size_t count = std::max(data.items.size(), size_t(1)), size = in.type.bits / 8;
    char *place = locate(thread, in.space, in.operands.at(!stores), count * size);
    for (size_t i = 0; i < count; i++)
        if (u64 value = thread.read(values[i]); stores)
            memcpy(place + i * size, &value, size);
        else
            thread.write(values[i], load(place + i * size, in.type));
}

static void update(Thread &thread, const Instruction &in, bool returns)
{
    const Operand &b = in.operands.at(returns + 1);
    if (b.kind == Operand::LIST)
        lacks(in);
    char *place = locate(thread, in.space, in.operands[returns], in.type.bits / 8);
    u64 old = load(place, in.type);
    u64 value = combine(in.mode, in.type, old, thread.read(b), thread.read(in.operands.back()));
    memcpy(place, &value, in.type.bits / 8);
    if (returns)
        thread.write(in.operands[0], old);
}

/* The copy is over at once. A fourth operand says how many bytes are read; the rest are zeros. */
static void copy_async(Thread &thread, const Instruction &in)
{
    size_t size = thread.read(in.operands.at(2)), wanted = size;
    if (in.operands.size() > (in.name.find("cache_hint") == std::string::npos ? 3 : 4)) {
        u64 value = thread.read(in.operands[3]);
        wanted = in.operands[3].is_predicate ? (value & 1 ? 0 : size) : uint32_t(value);
    }
    char *target = locate(thread, Space::shared, in.operands[0], size);
    memset(target, 0, size);
    if (wanted)
        memcpy(target, locate(thread, Space::global, in.operands[1], size), std::min(wanted, size));
}

static bool is_in(const Thread &thread, Space space, u64 address)
{
    if (space != Space::constant)
        return space_at(address) == space ||
               (space == Space::global && space_at(address) == Space::param);
    for (const Symbol &variable : thread.frame.function->module->variables)
        if (variable.space == space && address - variable.address < variable.size)
            return true;
    return false;
}

bool access_memory(Thread &thread, const Instruction &in)
{
    switch (in.opcode) {
    case "ld"_w:
    case "ldu"_w:
    case "st"_w:
        transfer(thread, in, in.opcode == "st"_w);
        return true;
    case "atom"_w:
    case "red"_w:
        update(thread, in, in.opcode == "atom"_w);
        return true;
    case "cp"_w:
        if (!in.mode)
            copy_async(thread, in);
        return true;
    case "cvta"_w: {
        u64 address = thread.read(in.operands.at(1)), window = window_of(in.space);
        thread.write(in.operands[0], in.has("to"_w) ? address - window : address + window);
        return true;
    }
    case "isspacep"_w:
        thread.write(in.operands[0], is_in(thread, in.space, thread.read(in.operands.at(1))));
        return true;
    default:
        return false;
    }
}
