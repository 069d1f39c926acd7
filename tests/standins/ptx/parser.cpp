/* Reads PTX by recursive descent. Names are resolved as they are met, and labels as scopes end. */
#include "tests/standins/ptx/program.h"

#include <cstring>
#include <map>
#include <stdexcept>

namespace
{
using Text = std::string_view;

/* Threads run one at a time, on one memory, so orders, scopes and cache hints change nothing. */
const char *const POLLING = " volatile relaxed acquire ";
const char *const WITHOUT_EFFECT =
    " sync aligned uni weak release acq_rel sc cta gpu sys gl cluster nc ca cg cs lu cv wb wt v2 "
    "v4 v8 approx full rn async mmio ";
const char *const FLAGS =
    " lo hi wide cc sat ftz rz rm rp rni rzi rmi rpi eq ne lt le gt ge ls hs equ neu ltu leu gtu "
    "geu num nan and or xor add inc dec min max exch cas popc l r wrap clamp shiftamt to up down "
    "bfly idx all any ballot warp arrive red finite infinite number notanumber normal subnormal "
    "commit_group wait_group wait_all NaN relu ";
const char *const SPECIAL_REGISTERS =
    " %tid %ntid %ctaid %nctaid %laneid %warpid %nwarpid %smid %nsmid %gridid %lanemask_eq "
    "%lanemask_lt %lanemask_le %lanemask_gt %lanemask_ge %clock %clock64 %globaltimer %envreg1 "
    "%envreg2 %dynamic_smem_size %total_smem_size %reserved_smem_offset_1 %clusterid %nclusterid "
    "%cluster_ctaid %cluster_nctaid %cluster_ctarank %cluster_nctarank %is_explicit_cluster ";

bool is_among(const char *list, Text word)
{
    return strstr(list, (' ' + std::string(word) + ' ').c_str());
}

Type type_of(Text word)
{
    if (word == "pred")
        return {'p', 1};
    if (word.size() < 2 || !strchr("busf", word[0]) || !isdigit(word[1]))
        return {};
    return {word[0], unsigned(atoi(&word[1])) * (word.find("x2") == Text::npos ? 1 : 2)};
}

Space space_of(Text word)
{
    const char *const names[] = {"", "global", "const", "shared", "local", "param"};
    for (int i = 1; i < 6; i++)
        if (word.substr(0, word.find(':')) == names[i])
            return Space(i);
    return Space::generic;
}

void narrow_to_float(Operand &operand)
{
    for (Operand &item : operand.items)
        narrow_to_float(item);
    if (operand.kind == Operand::DOUBLE)
        operand.number =
            __builtin_bit_cast(uint32_t, float(__builtin_bit_cast(double, operand.number)));
}

class Parser
{
    struct Jump {
        Text label;
        size_t instruction, operand;
    };
    struct Scope {
        std::map<std::string, Operand, std::less<>> names;
        std::map<Text, size_t> labels;
        std::vector<Jump> jumps;
    };

    Text rest, token;
    unsigned line = 1;
    ptx_module &module;
    std::deque<Scope> scopes{2}; /* what files share, this file, and then a function's blocks */
    Function *function = nullptr;
    size_t frame_top = 0; /* the parameters of a block that has ended make room for the next */

    [[noreturn]] void fail(const std::string &what, Text subject) const
    {
        throw std::runtime_error("line " + std::to_string(line) + ": " + what + " '" +
                                 std::string(subject) + "'");
    }

    void drop(size_t count)
    {
        for (char letter : rest.substr(0, count))
            line += letter == '\n';
        rest.remove_prefix(std::min(count, rest.size()));
    }

    /* Returns the token, and reads the next. A dot begins a token, except within a number. */
    Text take()
    {
        for (;;) {
            drop(rest.find_first_not_of(" \t\r\n"));
            if (rest.substr(0, 2) == "//")
                drop(rest.find('\n'));
            else if (rest.substr(0, 2) == "/*")
                drop(std::min(rest.find("*/"), rest.size()) + 2);
            else
                break;
        }
        auto in_word = [](char c) { return isalnum(c) || c == '_' || c == '$' || c == '%'; };
        size_t size = !rest.empty();
        if (size && rest[0] == '"')
            size = std::min(rest.find('"', 1), rest.size()) + 1;
        else if (size && (in_word(rest[0]) || rest[0] == '.'))
            while (size < rest.size() && (in_word(rest[size]) || rest.substr(size, 2) == "::" ||
                                          (rest[size] == '.' && isdigit(rest[0]))))
                size += rest[size] == ':' ? 2 : 1;
        Text taken = token;
        token = rest.substr(0, size);
        drop(size);
        if (taken.empty())
            fail("the text ends too soon, before", "}");
        return taken;
    }

    bool accept(Text wanted)
    {
        return token == wanted && !take().empty();
    }

    void expect(Text wanted)
    {
        if (!accept(wanted))
            fail("expected " + std::string(wanted) + " before", token);
    }

    void skip_past(Text last)
    {
        while (take() != last) {
        }
    }

    bool at_modifier() const
    {
        return token.substr(0, 1) == ".";
    }

    u64 integer()
    {
        if (token.empty() || !isdigit(token[0]))
            fail("expected a number before", token);
        Text digits = take();
        return digits.substr(0, 2) == "0b" ? strtoull(&digits[2], nullptr, 2)
                                           : strtoull(digits.data(), nullptr, 0);
    }

    Operand number()
    {
        char prefix = token.size() > 2 && token[0] == '0' ? char(tolower(token[1])) : '\0';
        Operand result{prefix == 'd' ? Operand::DOUBLE : Operand::NUMBER};
        if (prefix == 'f' || prefix == 'd')
            result.number = strtoull(&take()[2], nullptr, 16);
        else if (token.find('.') != Text::npos)
            result = {Operand::DOUBLE, false, __builtin_bit_cast(u64, atof(take().data()))};
        else
            result.number = integer();
        return result;
    }

    Operand name()
    {
        Text text = take();
        for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope)
            if (auto found = scope->names.find(text); found != scope->names.end()) {
                if (function && found->second.symbol)
                    function->uses.push_back(found->second.symbol);
                return found->second;
            }
        if (text == "_" || text == "WARP_SZ")
            return {text == "_" ? Operand::NONE : Operand::NUMBER, false, 32};
        if (is_among(SPECIAL_REGISTERS, text))
            return {Operand::SPECIAL, false, at_modifier() ? u64(take()[1] - 'x') : 0,
                    word_of(text)};
        if (!function || function->code.empty())
            fail("unknown name", text);
        scopes.back().jumps.push_back(
            {text, function->code.size() - 1, function->code.back().operands.size()});
        return {Operand::NUMBER};
    }

    Operand list(Text end)
    {
        Operand result{Operand::LIST};
        for (; !accept(end); accept(","))
            result.items.push_back(operand());
        return result;
    }

    Operand operand()
    {
        if (token == "{" || token == "(")
            return list(take() == "{" ? "}" : ")");
        Operand result;
        if (accept("[")) {
            result = list("]").items.at(0);
        } else if (accept("generic")) {
            result = operand().items.at(0);
        } else if (accept("!")) {
            result = operand();
            result.is_negated = true;
        } else if (accept("-")) {
            result = number();
            result.number =
                result.kind == Operand::DOUBLE ? result.number ^ 1ULL << 63 : -result.number;
        } else {
            result = !token.empty() && isdigit(token[0]) ? number() : name();
        }
        while (accept("+") || token == "-")
            result.number += operand().number;
        return result;
    }

    void add_modifier(Instruction &in, Text word)
    {
        Type type = type_of(word);
        bool is_plain = type.bits <= 64 && (type.kind != 'f' || type.bits >= 32) &&
                        word.find('x') == Text::npos;
        if (type.kind && is_plain) {
            in.type = in.type.kind ? in.type : type;
            in.source = type;
        } else if (space_of(word) != Space::generic) {
            in.space = in.space == Space::generic ? space_of(word) : in.space;
        } else if (is_among(FLAGS, word) || (word == "uni" && in.opcode == "vote"_w)) {
            in.flags.push_back(word_of(word));
            in.mode = in.flags[0];
        } else if (is_among(POLLING, word)) {
            in.polls = true;
        } else if (!is_among(WITHOUT_EFFECT, word) && word[0] != 'L' && in.opcode != "fence"_w) {
            in.opcode = 0;
        }
    }

    void instruction(Operand guard, Text opcode)
    {
        Instruction &in = function->code.emplace_back();
        in.guard = std::move(guard);
        in.name = opcode;
        in.line = line;
        in.opcode = word_of(opcode);
        in.polls = opcode == "atom" || opcode == "nanosleep";
        while (at_modifier()) {
            in.name += token;
            add_modifier(in, take().substr(1));
        }
        while (!accept(";")) {
            if (!in.operands.empty())
                expect(",");
            in.operands.push_back(operand());
            if (in.source.bits == 32)
                narrow_to_float(in.operands.back());
            if (accept("|"))
                in.second_result = operand();
        }
    }

    void initialize(Symbol &variable, Type type, size_t &offset)
    {
        if (accept("{")) {
            for (; !accept("}"); accept(","))
                initialize(variable, type, offset);
            return;
        }
        Initializer piece{&variable, offset, type.bits / 8, operand(), 0};
        if (token == "(") { /* 0xff00(name) is the second byte of an address */
            piece.shift = __builtin_ctzll(piece.value.number);
            piece.value = operand().items.at(0);
        }
        if (type.bits == 32)
            narrow_to_float(piece.value);
        module.initializers.push_back(piece);
        offset += piece.size;
        variable.size = std::max(variable.size, offset);
    }

    Operand declare_registers(Text name, Type type)
    {
        bool is_range = accept("<");
        Operand each{Operand::REGISTER};
        each.is_predicate = type.kind == 'p';
        for (u64 i = 0, count = is_range ? integer() : 1; i < count; i++) {
            each.index = function->registers++;
            std::string full = std::string(name) + (is_range ? std::to_string(i) : "");
            if (!scopes.back().names.emplace(full, each).second)
                fail("a second declaration of", full);
        }
        if (is_range)
            expect(">");
        return each;
    }

    Operand declare_variable(Symbol shape, Type type, Scope &scope)
    {
        for (; accept("["); expect("]"))
            shape.size *= token == "]" ? 0 : integer();
        if (function && (shape.space == Space::local || shape.space == Space::param)) {
            shape.address = round_up(shape.space == Space::param ? frame_top : function->frame_size,
                                     shape.alignment);
            frame_top = shape.address + shape.size;
            function->frame_size = std::max(function->frame_size, frame_top);
            function->local_bytes += shape.space == Space::local ? shape.size : 0;
        }
        Operand &entry = scope.names[shape.name];
        if (!entry.symbol)
            entry = {Operand::SYMBOL, false, 0, 0, &module.variables.emplace_back()};
        if (!entry.symbol->is_defined)
            *entry.symbol = std::move(shape);
        if (size_t offset = 0; accept("="))
            initialize(*entry.symbol, type, offset);
        return entry;
    }

    /* A parameter list declares one name at a time. */
    Operand declaration(Scope &scope, bool is_extern, bool is_parameter)
    {
        bool is_register = token == ".reg", is_pointer = false;
        Symbol shape{"", space_of(take().substr(1))};
        if (is_register ? !function : shape.space == Space::generic)
            fail("unknown directive before", token);
        Type type;
        size_t lanes = 1;
        while (at_modifier()) {
            Text word = take().substr(1);
            is_pointer |= word == "ptr"; /* what follows is about the pointer's target */
            if (word == "align") {
                size_t alignment = integer();
                shape.alignment = is_pointer ? shape.alignment : alignment;
            } else if (word == "attribute") {
                shape.is_managed = true;
                skip_past(")");
            } else if (word == "v2" || word == "v4") {
                lanes = word[1] - '0';
            } else if (type_of(word).kind) {
                type = type_of(word);
            }
        }
        shape.size = lanes * type.bits / 8;
        shape.alignment = std::max(shape.alignment, shape.size);
        shape.is_defined = !is_extern;
        Operand last;
        do {
            shape.name = take();
            last = is_register ? declare_registers(shape.name, type)
                               : declare_variable(shape, type, scope);
        } while (!is_parameter && accept(","));
        if (!is_parameter)
            expect(";");
        return last;
    }

    std::vector<Operand> parameters()
    {
        std::vector<Operand> all;
        if (accept("("))
            for (; !accept(")"); accept(","))
                all.push_back(declaration(scopes.back(), false, true));
        return all;
    }

    void skip_location()
    {
        integer(), integer(), integer();
        while (accept(","))
            if (take() == "inlined_at")
                integer(), integer(), integer();
            else if (take(); accept("+"))
                integer();
    }

    void statement()
    {
        if (accept("{")) {
            block();
        } else if (accept(".loc")) {
            skip_location();
        } else if (accept(".pragma") || accept(".callprototype") || accept(".calltargets")) {
            skip_past(";");
        } else if (accept(".branchtargets")) {
            instruction({}, "branchtargets");
        } else if (at_modifier()) {
            declaration(scopes.back(), accept(".extern"), false);
        } else if (accept("@")) {
            Operand guard = operand();
            instruction(guard, take());
        } else if (Text word = take(); accept(":")) {
            if (!scopes.back().labels.emplace(word, function->code.size()).second)
                fail("a second label", word);
        } else if (word != ";") {
            instruction({}, word);
        }
    }

    void block()
    {
        Scope &outer = scopes.back(), &scope = scopes.emplace_back();
        size_t outer_top = frame_top;
        while (!accept("}"))
            statement();
        frame_top = outer_top;
        for (const Jump &jump : scope.jumps)
            if (auto found = scope.labels.find(jump.label); found != scope.labels.end())
                function->code[jump.instruction].operands.at(jump.operand).number = found->second;
            else
                outer.jumps.push_back(jump);
        scopes.pop_back();
    }

    void function_in(Scope &scope)
    {
        Function read;
        function = &read;
        frame_top = 0;
        scopes.emplace_back();
        read.module = &module;
        read.is_kernel = take() == ".entry";
        read.results = parameters();
        read.name = take();
        read.parameters = parameters();
        Operand &entry = scope.names[read.name];
        if (!entry.symbol)
            entry = {Operand::SYMBOL, false, 0, 0, &module.functions.emplace_back(read)};
        while (token != "{" && token != ";") {
            Text word = take();
            if (word == ".pragma")
                skip_past(";");
            if (word == ".maxntid" || word == ".reqntid")
                for (read.most_threads = integer(); accept(",");)
                    read.most_threads *= integer();
        }
        if (take() == "{") {
            block();
            for (const Jump &jump : scopes.back().jumps) {
                line = read.code[jump.instruction].line;
                fail("unknown name", jump.label);
            }
            read.code.emplace_back().opcode = "ret"_w;
            read.is_defined = true;
            *static_cast<Function *>(entry.symbol) = std::move(read);
        }
        scopes.pop_back();
        function = nullptr;
    }

    void directive()
    {
        if (token == ".version")
            scopes[1] = {};
        if (is_among(" .version .target .address_size .file ", token)) {
            drop(rest.find('\n'));
            take();
        } else if (token == ".section" || token == ".pragma") {
            skip_past(token == ".section" ? "}" : ";");
        } else {
            bool is_extern = accept(".extern");
            bool is_shared =
                is_extern || accept(".visible") || accept(".weak") || accept(".common");
            if (token == ".func" || token == ".entry")
                function_in(scopes[!is_shared]);
            else
                declaration(scopes[!is_shared], is_extern, false);
        }
    }

  public:
    Parser(Text text, ptx_module &into) : rest(text), token("start"), module(into)
    {
    }

    void run()
    {
        if (take(); token != ".version")
            fail("expected .version before", token);
        while (!token.empty())
            directive();
    }
};
} // namespace

void parse(std::string_view text, ptx_module &module)
{
    Parser(text, module).run();
}
