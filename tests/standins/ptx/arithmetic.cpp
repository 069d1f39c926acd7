/* The instructions that compute one register from others. */
#include "tests/standins/ptx/machine.h"

#include <algorithm>
#include <cfenv>
#include <cmath>

using u128 = unsigned __int128;
using s128 = __int128;

static s128 integer(u64 value, Type type)
{
    return type.kind == 's' ? s128(s64(fit(value, type))) : s128(fit(value, type));
}

static u64 ones(u64 count)
{
    return count >= 64 ? ~0ULL : (1ULL << count) - 1;
}

static u64 saturate(s128 value, Type type)
{
    s128 most = ones(type.bits - (type.kind == 's'));
    return u64(std::clamp(value, type.kind == 's' ? -most - 1 : 0, most));
}

static double real(u64 value, Type type, bool flushes = false)
{
    if (type.bits == 64)
        return __builtin_bit_cast(double, value);
    float single = __builtin_bit_cast(float, uint32_t(value));
    return flushes && !std::isnormal(single) && std::isfinite(single) ? single * 0 : single;
}

static u64 bits_of(double value)
{
    return __builtin_bit_cast(u64, value);
}

static u64 bits_of(float value)
{
    return std::isnan(value) ? 0x7fffffff : __builtin_bit_cast(uint32_t, value);
}

template <class Real> static u64 finish(const Instruction &in, Real value)
{
    if (in.has("sat"_w))
        value = value > 0 ? std::min(value, Real(1)) : 0;
    bool flushes = sizeof value == 4 && in.has("ftz"_w) && std::fpclassify(value) == FP_SUBNORMAL;
    return bits_of(flushes ? value * 0 : value);
}

template <class Real> static Real real_result(const Instruction &in, Real a, Real b, Real c)
{
    bool keeps_nan = in.has("NaN"_w) && std::isunordered(a, b);
    /* clang-format off */
    switch (in.opcode) {
    case "add"_w: return a + b;
    case "sub"_w: return a - b;
    case "mul"_w: return a * b;
    case "div"_w: return a / b;
    case "mad"_w:
    case "fma"_w: return std::fma(a, b, c);
    case "abs"_w: return std::fabs(a);
    case "neg"_w: return -a;
    case "min"_w: return keeps_nan ? a + b : std::fmin(a, b);
    case "max"_w: return keeps_nan ? a + b : std::fmax(a, b);
    case "rcp"_w: return 1 / a;
    case "sqrt"_w: return std::sqrt(a);
    case "rsqrt"_w: return 1 / std::sqrt(a);
    case "sin"_w: return std::sin(a);
    case "cos"_w: return std::cos(a);
    case "tanh"_w: return std::tanh(a);
    case "lg2"_w: return std::log2(a);
    case "ex2"_w: return std::exp2(a);
    case "copysign"_w: return std::copysign(b, a);
    default: lacks(in);
    }
    /* clang-format on */
}

static u64 convert(const Instruction &in, u64 value)
{
    if (in.source.kind != 'f') {
        s128 whole = integer(value, in.source);
        if (in.type.kind == 'f')
            return in.type.bits == 32 ? finish(in, float(whole)) : finish(in, double(whole));
        return fit(in.has("sat"_w) ? saturate(whole, in.type) : u64(whole), in.type);
    }
    double a = real(value, in.source, in.has("ftz"_w));
    if (in.has("rni"_w) || in.has("rzi"_w) || in.has("rmi"_w) || in.has("rpi"_w))
        a = std::nearbyint(a);
    if (in.type.kind == 'f')
        return in.type.bits == 32 ? finish(in, float(a)) : finish(in, a);
    return std::isnan(a) ? 0 : saturate(s128(std::clamp(a, -1e30, 1e30)), in.type);
}

/* It is not inlined, so that no rounding can move across a change of the mode. */
__attribute__((noinline)) static u64 rounded_result(const Instruction &in, const u64 *values)
{
    if (in.opcode == "cvt"_w)
        return convert(in, values[0]);
    auto at = [&](int i) { return real(values[i], in.type, in.has("ftz"_w)); };
    return in.type.bits == 64
               ? finish(in, real_result(in, at(0), at(1), at(2)))
               : finish(in, real_result<float>(in, float(at(0)), float(at(1)), float(at(2))));
}

static u64 with_rounding(const Instruction &in, const u64 *values)
{
    int mode = in.has("rz"_w) || in.has("rzi"_w)   ? FE_TOWARDZERO
               : in.has("rm"_w) || in.has("rmi"_w) ? FE_DOWNWARD
               : in.has("rp"_w) || in.has("rpi"_w) ? FE_UPWARD
                                                   : FE_TONEAREST;
    if (mode == FE_TONEAREST)
        return rounded_result(in, values);
    fesetround(mode);
    u64 result = rounded_result(in, values);
    fesetround(FE_TONEAREST);
    return result;
}

template <class Number> static bool compare(const Instruction &in, Number a, Number b)
{
    /* clang-format off */
    switch (in.mode) {
    case "eq"_w: return a == b;
    case "ne"_w: return a < b || a > b;
    case "lt"_w: case "lo"_w: return a < b;
    case "le"_w: case "ls"_w: return a <= b;
    case "gt"_w: case "hi"_w: return a > b;
    case "ge"_w: case "hs"_w: return a >= b;
    case "equ"_w: return !(a < b || a > b);
    case "neu"_w: return a != b;
    case "ltu"_w: return !(a >= b);
    case "leu"_w: return !(a > b);
    case "gtu"_w: return !(a <= b);
    case "geu"_w: return !(a < b);
    case "num"_w: return a < b || a >= b;
    case "nan"_w: return !(a < b || a >= b);
    default: lacks(in);
    }
    /* clang-format on */
}

static u64 set(Thread &thread, const Instruction &in, const u64 *values)
{
    Type type = in.source;
    bool flushes = in.has("ftz"_w);
    bool holds = type.kind == 'f'
                     ? compare(in, real(values[0], type, flushes), real(values[1], type, flushes))
                     : compare(in, integer(values[0], type), integer(values[1], type));
    Word logic = in.has("and"_w) ? "and"_w : in.has("xor"_w) ? "xor"_w : "or"_w;
    thread.write(in.second_result, combine(logic, {'p', 1}, !holds, values[2], 0));
    u64 result = combine(logic, {'p', 1}, holds, values[2], 0) & 1;
    return in.opcode == "set"_w && in.type.kind == 'f' ? bits_of(float(result)) : -result;
}

static bool test(const Instruction &in, u64 value)
{
    double a = real(value, in.type);
    int kind = in.type.bits == 32 ? std::fpclassify(float(a)) : std::fpclassify(a);
    /* clang-format off */
    switch (in.mode) {
    case "finite"_w: return std::isfinite(a);
    case "infinite"_w: return kind == FP_INFINITE;
    case "number"_w: return kind != FP_NAN;
    case "notanumber"_w: return kind == FP_NAN;
    case "normal"_w: return kind == FP_NORMAL || kind == FP_ZERO;
    default: return kind == FP_SUBNORMAL;
    }
    /* clang-format on */
}

static u64 add(Thread &thread, const Instruction &in, u64 a, u64 b, bool subtracts)
{
    bool takes_carry = in.opcode == "addc"_w || in.opcode == "subc"_w || in.opcode == "madc"_w;
    Type type = in.has("sat"_w) ? in.type : Type{'u', in.type.bits << in.has("wide"_w)};
    s128 term = integer(b, type) + (takes_carry && thread.carry);
    s128 sum = integer(a, type) + (subtracts ? -term : term);
    if (in.has("cc"_w))
        thread.carry = sum >> type.bits;
    return in.has("sat"_w) ? saturate(sum, type) : u64(sum);
}

static u64 multiply(const Instruction &in, u64 a, u64 b)
{
    bool is_short = in.opcode == "mul24"_w || in.opcode == "mad24"_w;
    Type type = is_short ? Type{in.type.kind, 24} : in.type;
    u128 product = u128(integer(a, type)) * u128(integer(b, type));
    return u64(in.mode != "hi"_w ? product : product >> (is_short ? 16 : type.bits));
}

/* Counts set bits up or down from a base. */
static int find_set_bit(uint32_t mask, int base, int count)
{
    if (!count)
        return mask >> base % 32 & 1 ? base : -1;
    for (int left = std::abs(count); base >= 0 && base<32; base += count> 0 ? 1 : -1)
        if (mask >> base & 1 && --left == 0)
            return base;
    return -1;
}

/* Builds a value from its bits. */
template <class Bit> static u64 each_bit(unsigned count, Bit bit)
{
    u64 result = 0;
    for (unsigned i = 0; i < count; i++)
        result |= u64(bit(i) & 1) << i;
    return result;
}

static u64 integer_result(Thread &thread, const Instruction &in, const u64 *values)
{
    const unsigned bits = in.type.bits;
    const u64 a = fit(values[0], in.type), b = fit(values[1], in.type), c = values[2],
              d = values[3];
    const s128 x = integer(a, in.type), y = integer(b, in.type);
    const u64 pair = b << 32 | uint32_t(a);
    auto width = [](u64 value) { return value ? 64 - __builtin_clzll(value) : 0; };
    auto limited = [&](uint32_t n) { return in.has("clamp"_w) ? std::min(n, 32U) : n % 32; };
    /* clang-format off */
    switch (in.opcode) {
    case "add"_w: case "addc"_w: return add(thread, in, a, b, false);
    case "sub"_w: case "subc"_w: return add(thread, in, a, b, true);
    case "mul"_w: case "mul24"_w: return multiply(in, a, b);
    case "mad"_w: case "mad24"_w: case "madc"_w: return add(thread, in, multiply(in, a, b), c, false);
    case "div"_w: return y ? u64(x / y) : ~0ULL;
    case "rem"_w: return y ? u64(x % y) : ~0ULL;
    case "sad"_w: return c + u64(x < y ? y - x : x - y);
    case "abs"_w: return x < 0 ? -a : a;
    case "neg"_w: return -a;
    case "min"_w: return u64(in.has("relu"_w) ? std::max(std::min(x, y), s128(0)) : std::min(x, y));
    case "max"_w: return u64(in.has("relu"_w) ? std::max({x, y, s128(0)}) : std::max(x, y));
    case "and"_w: return a & b;
    case "or"_w: return a | b;
    case "xor"_w: return a ^ b;
    case "not"_w: return ~a;
    case "cnot"_w: return !a;
    case "shl"_w: return uint32_t(values[1]) < bits ? a << uint32_t(values[1]) : 0;
    case "shr"_w: return u64(x >> std::min(uint32_t(values[1]), bits));
    case "shf"_w: return in.mode == "l"_w ? pair << limited(c) >> 32 : pair >> limited(c);
    case "popc"_w: return __builtin_popcountll(a);
    case "clz"_w: return bits - width(a);
    case "fns"_w: return find_set_bit(a, int(b), int(c));
    case "bmsk"_w: return ones(limited(b)) << limited(a);
    case "szext"_w: return limited(b) ? fit(a, {in.type.kind, limited(b)}) : 0;
    case "brev"_w: return each_bit(bits, [&](unsigned i) { return a >> (bits - 1 - i); });
    /* clang-format on */
    case "bfind"_w: {
        int top = width(x < 0 ? ~a : a) - 1;
        return top >= 0 && in.has("shiftamt"_w) ? bits - 1 - top : top;
    }
    case "bfe"_w:
        return uint8_t(c) ? fit(u64(x >> std::min(b & 255, u64(bits))),
                                {in.type.kind, std::min(unsigned(c & 255), bits)})
                          : 0;
    case "bfi"_w:
        return uint8_t(c) < bits ? b ^ ((b ^ a << uint8_t(c)) & ones(d & 255) << uint8_t(c)) : b;
    case "lop3"_w:
        return each_bit(32, [&](unsigned i) {
            return d >> ((a >> i & 1) * 4 + (b >> i & 1) * 2 + (c >> i & 1));
        });
    case "prmt"_w:
        return each_bit(32, [&](unsigned i) {
            unsigned choice = c >> i / 8 * 4;
            return pair >> (choice % 8 * 8 + (choice & 8 ? 7 : i % 8));
        });
    default:
        lacks(in);
    }
}

u64 combine(Word operation, Type type, u64 old, u64 b, u64 c)
{
    s128 x = integer(old, type), y = integer(b, type);
    if (type.kind == 'f' && operation == "add"_w)
        return type.bits == 64 ? bits_of(real(old, type) + real(b, type))
                               : bits_of(float(real(old, type)) + float(real(b, type)));
    /* clang-format off */
    switch (operation) {
    case "add"_w: return old + b;
    case "and"_w: return old & b;
    case "or"_w: return old | b;
    case "xor"_w: return old ^ b;
    case "min"_w: return x < y ? old : b;
    case "max"_w: return x > y ? old : b;
    case "inc"_w: return x >= y ? 0 : old + 1;
    case "dec"_w: return x == 0 || x > y ? b : old - 1;
    case "cas"_w: return x == y ? c : old;
    default: return b;
    }
    /* clang-format on */
}

/* Either side can be a list of the other's parts. */
static void move(Thread &thread, const Instruction &in)
{
    const Operand &to = in.operands.at(0), &from = in.operands.at(1);
    u64 value = thread.read(from);
    for (size_t i = 0, count = from.items.size(); i < count; i++)
        value |= (thread.read(from.items[i]) & ones(in.type.bits / count))
                 << i * in.type.bits / count;
    for (size_t i = 0, count = to.items.size(); i < count; i++)
        thread.write(to.items[i], value >> i * in.type.bits / count);
    thread.write(to, value);
}

static u64 result_of(Thread &thread, const Instruction &in, const u64 *values)
{
    switch (in.opcode) {
    case "selp"_w:
        return values[values[2] & 1 ? 0 : 1];
    case "slct"_w:
        return values[in.source.kind == 'f' ? !(real(values[2], in.source) >= 0)
                                            : int32_t(values[2]) < 0];
    case "set"_w:
    case "setp"_w:
        return set(thread, in, values);
    case "testp"_w:
        return test(in, values[0]);
    default:
        return in.type.kind == 'f' || in.opcode == "cvt"_w ? with_rounding(in, values)
                                                           : integer_result(thread, in, values);
    }
}

void calculate(Thread &thread, const Instruction &in)
{
    if (in.opcode == "mov"_w)
        return move(thread, in);
    u64 values[4] = {};
    if (in.operands.empty() || in.operands.size() > 5)
        lacks(in);
    for (size_t i = 1; i < in.operands.size(); i++)
        values[i - 1] = thread.read(in.operands[i]);
    thread.write(in.operands[0], result_of(thread, in, values));
}
