/* Gives a parsed module's variables their addresses and first values, and describes its kernels. */
#include "tests/standins/ptx/machine.h"

#include <cstring>
#include <set>
#include <stdexcept>

static std::set<u64> &function_addresses = *new std::set<u64>; /* it outlives destructors */

bool is_function(u64 address)
{
    return function_addresses.count(address);
}

static bool is_in_global_memory(const Symbol &variable)
{
    return variable.is_defined &&
           (variable.space == Space::global || variable.space == Space::constant);
}

static void find_uses(const Function &function, std::set<const Symbol *> &used)
{
    for (const Symbol *symbol : function.uses)
        if (used.insert(symbol).second && symbol->space == Space::code)
            find_uses(*static_cast<const Function *>(symbol), used);
}

/* The shared variables that a kernel can reach lie in their order, and extern arrays after them. */
static size_t lay_out_shared(ptx_module &module, Function &kernel)
{
    std::set<const Symbol *> used;
    find_uses(kernel, used);
    for (const Initializer &piece : module.initializers)
        if (piece.value.symbol && piece.value.symbol->space == Space::code)
            find_uses(*static_cast<const Function *>(piece.value.symbol), used);
    u64 end = FIRST_SHARED;
    std::vector<Symbol *> dynamic;
    for (Symbol &variable : module.variables)
        if (variable.space == Space::shared && used.count(&variable)) {
            if (variable.is_defined) {
                end = round_up(end, variable.alignment) + variable.size;
                kernel.shared_addresses.emplace_back(&variable, end - variable.size);
            } else {
                dynamic.push_back(&variable);
            }
        }
    for (const Symbol *array : dynamic)
        end = round_up(end, array->alignment);
    for (Symbol *array : dynamic)
        kernel.shared_addresses.emplace_back(array, end);
    return end - FIRST_SHARED;
}

static ptx_kernel describe(ptx_module &module, Function &kernel)
{
    size_t end = 0;
    for (const Operand &parameter : kernel.parameters) {
        kernel.layout.push_back({parameter.symbol->address, parameter.symbol->size});
        end = parameter.symbol->address + parameter.symbol->size;
    }
    return {kernel.name.c_str(),
            kernel.layout.data(),
            kernel.layout.size(),
            end,
            lay_out_shared(module, kernel),
            kernel.local_bytes,
            kernel.most_threads,
            &kernel};
}

static void link(ptx_module &module)
{
    for (Function &function : module.functions)
        for (const Symbol *symbol : function.uses)
            if (!symbol->is_defined && symbol->space != Space::shared && !is_builtin(symbol->name))
                throw std::runtime_error("nothing defines '" + symbol->name + "'");
    for (Function &function : module.functions) {
        function.address = u64(&function);
        function_addresses.insert(function.address);
        if (function.is_kernel && function.is_defined)
            module.kernels.push_back(describe(module, function));
    }
    for (Symbol &variable : module.variables)
        if (is_in_global_memory(variable)) {
            variable.address = module.memory.allocate(variable.size, variable.is_managed);
            if (!variable.address)
                throw std::runtime_error("no memory is left for '" + variable.name + "'");
            memset(module.memory.reach(variable.address), 0, variable.size);
        }
    for (const Initializer &piece : module.initializers) {
        const Symbol *target = piece.value.symbol;
        u64 value = (piece.value.number + (target ? target->address : 0)) >> piece.shift;
        memcpy(module.memory.reach(piece.variable->address) + piece.offset, &value, piece.size);
    }
}

ptx_module *ptx_load(const char *text, const ptx_memory *memory, char *message)
{
    auto *module = new ptx_module{*memory};
    try {
        parse(text, *module);
        link(*module);
        return module;
    } catch (const std::exception &error) {
        snprintf(message, PTX_MESSAGE_SIZE, "%s", error.what());
        ptx_unload(module);
        return nullptr;
    }
}

void ptx_unload(ptx_module *module)
{
    for (const Function &function : module->functions)
        function_addresses.erase(function.address);
    for (const Symbol &variable : module->variables)
        if (is_in_global_memory(variable) && variable.address)
            module->memory.release(variable.address);
    delete module;
}

const ptx_kernel *ptx_kernels(const ptx_module *module, size_t *count)
{
    *count = module->kernels.size();
    return module->kernels.data();
}

uintptr_t ptx_variable(const ptx_module *module, const char *name, size_t *size)
{
    for (const Symbol &variable : module->variables)
        if (is_in_global_memory(variable) && variable.name == name) {
            *size = variable.size;
            return variable.address;
        }
    return 0;
}
