/*
 * Only the kernel and what it reaches are parsed, one function after the other, each in two passes.
 *
 *  1. The first pass splits the body into statements, and declares each name in its scope.
 *  2. The second pass resolves each word to a symbol, and splits the operands. It must come later,
 *     since a label may be used before it is declared.
 *
 * A word that no scope has is looked up at the top level of the program's files. A function that is
 * found there joins the list of those to parse. Each symbol gets an alias that is unique in the
 * output, so later stages need not know of scopes or files.
 *
 * The parser has no list of instructions. Whatever it does not know passes through as tokens.
 */
#include "rewriter/parser.h"

#include "core/base/compiler.h"
#include "rewriter/line_tables.h"

#include <string.h>

struct scope {
    const struct scope *outer;
};

struct parser {
    struct workspace *workspace;
    struct units units;
    struct kernel_syntax syntax;
    struct dictionary symbols; /* a name's scope is a struct scope, or a top-level item */
    /* A model for each declaration such as %r<20>, whose registers are made as they are used. */
    struct dictionary families;
    struct function *last; /* in the list of functions to parse */
    unsigned symbol_count;

    /* Of the function at hand. */
    struct function *function;
    struct token *at;
    const struct scope *scope;
    const struct kernel_frame *frame; /* of the latest .loc */
    struct dictionary frames;         /* the latest for each position, which inlined_at refers to */
    ARRAY(const struct scope *) scopes; /* of each statement */
};

static _Noreturn void reject(struct parser *parser)
{
    give_up(parser->workspace, OBSTACLE_UNREADABLE);
}

static struct symbol *new_symbol(struct parser *parser, struct symbol model, const void *scope)
{
    struct symbol *symbol = NEW(parser->workspace, struct symbol);
    *symbol = model;
    symbol->argument = symbol->variable = -1;
    symbol->alias =
        workspace_format(parser->workspace, "%sv%u", model.kind == SYMBOL_REGISTER ? "%" : "$",
                         parser->symbol_count++);
    dictionary_set(parser->workspace, &parser->symbols, token_name(&model.name, scope), symbol);
    return symbol;
}

/* ---- Declarations ---- */

/* Reads the words in front of the first name, which hold for all names that are declared. */
static struct symbol model_of(struct tokens declaration)
{
    struct symbol model = {.kind = SYMBOL_VARIABLE, .type.items = declaration.items};
    unsigned length = 1;
    for (; model.type.count < declaration.count; model.type.count++) {
        const struct token *word = &declaration.items[model.type.count];
        if (token_is_name(word))
            break;
        if (token_has(word, "reg"))
            model.kind = SYMBOL_REGISTER;
        model.space = model.space ? model.space : space_named_by(word);
        model.bits = model.bits ? model.bits : token_type_bits(word);
        model.is_pointer |= token_has(word, "ptr");
        length *= token_vector_length(word);
    }
    model.size = (uint64_t)model.bits / 8 * length;
    model.bits *= length;
    return model;
}

/* Declares one name, such as tile[16][16]. For a family such as %r<20> it returns NULL. */
static struct symbol *declare_one(struct parser *parser, struct symbol model, struct tokens tokens,
                                  const void *scope)
{
    if (!tokens.count || !token_is_name(tokens.items))
        reject(parser);
    model.name = tokens.items[0];
    model.declaration = tokens;
    if (tokens.count > 1 && token_is(&tokens.items[1], "<")) {
        struct symbol *family = NEW(parser->workspace, struct symbol);
        *family = model;
        dictionary_set(parser->workspace, &parser->families, token_name(&model.name, scope),
                       family);
        return NULL;
    }
    for (size_t i = 1; i + 1 < tokens.count && token_is(&tokens.items[i], "["); i += 3) {
        int64_t length = 0;
        token_number(&tokens.items[i + 1], &length);
        model.size *= (uint64_t)length;
    }
    return tokens.items[0].symbol = new_symbol(parser, model, scope);
}

/* Splits at the commas outside brackets. Returns the first piece, and leaves the rest. */
static struct tokens take_piece(struct tokens *rest)
{
    struct tokens piece = {rest->items};
    for (int depth = 0; piece.count < rest->count; piece.count++) {
        const struct token *token = &rest->items[piece.count];
        int mark = token->kind == TOKEN_MARK ? token->text[0] : ' ';
        if (mark == ',' && !depth)
            break;
        depth += !!strchr("([{", mark) - !!strchr(")]}", mark);
    }
    size_t taken = piece.count + (piece.count < rest->count);
    *rest = (struct tokens){rest->items + taken, rest->count - taken};
    return piece;
}

static struct tokens after_type(struct tokens declaration, const struct symbol *model)
{
    return (struct tokens){declaration.items + model->type.count,
                           declaration.count - model->type.count};
}

static void keep_local(struct parser *parser, struct symbol *symbol)
{
    if (is_register(symbol))
        *GROW(parser->workspace, parser->function->registers) = symbol;
    else if (symbol)
        *GROW(parser->workspace, parser->function->variables) = symbol;
}

static void declare_locals(struct parser *parser, struct tokens declaration)
{
    struct symbol model = model_of(declaration);
    /* The driver cannot find such a variable by name, and a copy would not share its value. */
    if (model.space == IN_GLOBAL || model.space == IN_CONSTANT)
        give_up(parser->workspace, OBSTACLE_CONSTRUCT);
    for (struct tokens rest = after_type(declaration, &model); rest.count;)
        keep_local(parser, declare_one(parser, model, take_piece(&rest), parser->scope));
}

static void declare_parameters(struct parser *parser, struct tokens list)
{
    while (list.count) {
        struct tokens declaration = take_piece(&list);
        struct symbol model = model_of(declaration);
        struct symbol *symbol =
            declare_one(parser, model, after_type(declaration, &model), parser->scope);
        if (!symbol)
            reject(parser);
        if (is_register(symbol)) {
            /* The callers define the register, so it has no single definition to follow. */
            symbol->holds.kind = HOLDS_UNCLEAR;
            symbol->definition_count = 2;
        }
        if (!parser->function->item->is_kernel)
            continue;
        symbol->argument = (int)parser->function->arguments.count;
        *GROW(parser->workspace, parser->function->arguments) = symbol;
    }
}

/* ---- The first pass ---- */

/* Returns the tokens before the mark, and goes past it. */
static struct tokens take_until(struct parser *parser, const char *mark)
{
    struct tokens tokens = {parser->at};
    for (; !token_is(parser->at, mark); parser->at++, tokens.count++)
        if (parser->at->kind == TOKEN_END)
            reject(parser);
    parser->at++;
    return tokens;
}

static struct tokens take_list(struct parser *parser)
{
    if (!token_is(parser->at, "("))
        return (struct tokens){0};
    parser->at++;
    return take_until(parser, ")");
}

static uint64_t take_number(struct parser *parser)
{
    int64_t number = 0;
    if (!token_number(parser->at++, &number))
        reject(parser);
    return (uint64_t)number;
}

static void read_header(struct parser *parser)
{
    struct function *function = parser->function;
    while (parser->at->kind == TOKEN_WORD && parser->at->text[0] == '.')
        parser->at++;
    function->results = take_list(parser);
    if (parser->at->text != function->item->name.text)
        give_up(parser->workspace, OBSTACLE_CONSTRUCT);
    parser->at++;
    function->parameters = take_list(parser);
    function->directives = take_until(parser, "{");
    declare_parameters(parser, function->results);
    declare_parameters(parser, function->parameters);
}

/* Reads FILE LINE COLUMN into the frame, and returns the three as a key for parser->frames. */
static struct name take_position(struct parser *parser, struct kernel_frame *frame)
{
    enum { FILE_SHIFT = 48, LINE_SHIFT = 20 };
    uint64_t file = take_number(parser);
    uint64_t line = take_number(parser);
    uint64_t column = take_number(parser);
    frame->file = dictionary_find(&parser->function->item->unit->files, name_of_number(file));
    frame->line = (unsigned)line;
    return name_of_number(file << FILE_SHIFT ^ line << LINE_SHIFT ^ column);
}

/* .loc FILE LINE COLUMN, function_name LABEL, inlined_at FILE LINE COLUMN */
static void read_location(struct parser *parser)
{
    uint32_t line = parser->at++->line;
    struct kernel_frame *frame = NEW(parser->workspace, struct kernel_frame);
    struct name key = take_position(parser, frame);
    while (parser->at->line == line && parser->at->kind != TOKEN_END) {
        const struct token *word = parser->at++;
        if (token_is(word, "function_name")) {
            frame->function = dictionary_find(&parser->function->item->unit->strings,
                                              token_name(parser->at, NULL));
        } else if (token_is(word, "inlined_at")) {
            struct kernel_frame *plain = NEW(parser->workspace, struct kernel_frame);
            frame->caller = dictionary_find(&parser->frames, take_position(parser, plain));
            frame->caller = frame->caller ? frame->caller : plain;
        }
    }
    dictionary_set(parser->workspace, &parser->frames, key, frame);
    if (frame->line) /* 0 is for code that the compiler made up */
        parser->frame = frame;
}

static struct statement *add_statement(struct parser *parser, struct tokens tokens)
{
    const struct cubin_lines *lines = parser->function->item->unit->lines;
    *GROW(parser->workspace, parser->scopes) = parser->scope;
    struct statement *statement = GROW(parser->workspace, parser->function->statements);
    statement->tokens = tokens;
    statement->frame = lines ? cubin_lines_find(lines, tokens.items->line) : parser->frame;
    return statement;
}

static void read_body(struct parser *parser)
{
    const struct scope *outermost = parser->scope;
    for (;;) {
        struct token *first = parser->at;
        if (first->kind == TOKEN_END) {
            reject(parser);
        } else if (token_is(first, "{")) {
            struct scope *inner = NEW(parser->workspace, struct scope);
            inner->outer = parser->scope;
            parser->scope = inner;
            parser->at++;
        } else if (token_is(first, "}")) {
            if (parser->scope == outermost)
                return;
            parser->scope = parser->scope->outer;
            parser->at++;
        } else if (token_is(first, ".loc")) {
            read_location(parser);
        } else if (token_is(first + 1, ":")) {
            struct symbol *label = new_symbol(
                parser, (struct symbol){.kind = SYMBOL_LABEL, .name = *first}, parser->scope);
            add_statement(parser, (struct tokens){first, 1})->label = label;
            parser->at += 2;
        } else if (token_begins_any(first, ".reg .local .shared .param .global .const .extern")) {
            declare_locals(parser, take_until(parser, ";"));
        } else {
            add_statement(parser, take_until(parser, ";"));
        }
    }
}

/* ---- The top level ---- */

/*
 * Whether the variable is one of the compiler's constants. A copy of one is as good as the
 * original, since nothing writes it.
 */
static bool is_literal(const struct symbol *variable, struct tokens declaration)
{
    static const char *const starts[] = {"$",         "_$_",       "__unnamed_",
                                         "__cudart_", "__const_$", "printfFormat"};
    for (size_t i = variable->type.count + 1; i < declaration.count; i++)
        if (token_is_name(&declaration.items[i]))
            return false; /* its initialiser has an address */
    for (size_t i = 0; i < LENGTH(starts); i++)
        if (variable->name.length > strlen(starts[i]) &&
            memcmp(variable->name.text, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static struct symbol *add_variable(struct parser *parser, const struct item *item)
{
    struct tokens declaration = lexer_rest(parser->workspace, item->text);
    declaration.count--; /* the semicolon */
    struct symbol model = model_of(declaration);
    if (!model.bits || !model.space) /* such as a texture reference */
        give_up(parser->workspace, OBSTACLE_CONSTRUCT);
    struct tokens rest = after_type(declaration, &model);
    struct symbol *symbol = declare_one(parser, model, take_piece(&rest), item);
    if (!symbol || rest.count)
        give_up(parser->workspace, OBSTACLE_CONSTRUCT);
    if (model.space != IN_SHARED && !(item->is_defined && is_literal(symbol, declaration))) {
        /* The variable stays in the program's module, and a register holds its address. */
        symbol->variable = (int)parser->syntax.variable_count++;
        symbol->alias = workspace_format(parser->workspace, "%%%s", symbol->alias + 1);
    }
    *GROW(parser->workspace, parser->syntax.globals) = symbol;
    return symbol;
}

static struct symbol *add_function(struct parser *parser, const struct item *item)
{
    struct symbol *symbol =
        new_symbol(parser, (struct symbol){.kind = SYMBOL_FUNCTION, .name = item->name}, item);
    if (item->is_kernel || !item->is_defined)
        symbol->alias = workspace_text(parser->workspace, item->name.text, item->name.length);
    if (!item->is_defined) {
        if (!token_begins_any(&item->name, "vprintf malloc free __assertfail"))
            give_up(parser->workspace, OBSTACLE_FOREIGN_SYMBOL);
        symbol->declaration = lexer_rest(parser->workspace, item->text);
        *GROW(parser->workspace, parser->syntax.globals) = symbol;
        return symbol;
    }
    symbol->function = NEW(parser->workspace, struct function);
    *symbol->function = (struct function){.item = item, .symbol = symbol};
    *(parser->last ? &parser->last->next : &parser->syntax.functions) = symbol->function;
    parser->last = symbol->function;
    return symbol;
}

/*
 * If the function's own file only declares the name, any file's definition is taken. Without one,
 * all files share the first declaration.
 */
static const struct item *item_named(const struct parser *parser, const struct token *name)
{
    const struct item *own = unit_item(parser->function->item->unit, name->text, name->length);
    if (!own || own->is_defined)
        return own;
    const struct item *first = NULL;
    EACH(unit, parser->units) {
        const struct item *other = unit_item(unit, name->text, name->length);
        if (other && other->is_defined)
            return other;
        first = first ? first : other;
    }
    return first;
}

static struct symbol *find_global(struct parser *parser, const struct token *name)
{
    const struct item *item = item_named(parser, name);
    if (!item)
        return NULL;
    struct symbol *symbol = dictionary_find(&parser->symbols, token_name(name, item));
    if (symbol)
        return symbol;
    return item->is_function ? add_function(parser, item) : add_variable(parser, item);
}

/* ---- The second pass ---- */

/* A name such as %r12 that is not declared yet may be of the family %r1 or %r. */
static struct symbol *find_in_scope(struct parser *parser, const struct token *name,
                                    const struct scope *scope)
{
    struct name key = token_name(name, scope);
    struct symbol *symbol = dictionary_find(&parser->symbols, key);
    while (!symbol && key.length > 1 && key.text[key.length - 1] >= '0' &&
           key.text[key.length - 1] <= '9') {
        key.length--;
        const struct symbol *family = dictionary_find(&parser->families, key);
        if (family) {
            struct symbol model = *family;
            model.name = *name;
            keep_local(parser, symbol = new_symbol(parser, model, scope));
        }
    }
    return symbol;
}

/* The name ends at a dot, as in %v.x. A word that names nothing is left as it is. */
static void resolve(struct parser *parser, struct token *word, const struct scope *scope)
{
    struct token name = *word;
    const char *dot = memchr(name.text, '.', name.length);
    name.length = dot ? (uint32_t)(dot - name.text) : name.length;
    for (; scope && !word->symbol; scope = scope->outer)
        word->symbol = find_in_scope(parser, &name, scope);
    if (!word->symbol)
        word->symbol = find_global(parser, &name);
    if (word->symbol)
        word->symbol->is_used = true;
}

/* Takes @%p or @!%p off the front of the statement. */
static void take_guard(struct parser *parser, struct statement *statement,
                       const struct scope *scope)
{
    struct tokens *tokens = &statement->tokens;
    statement->guard_is_negated = token_is(&tokens->items[1], "!");
    size_t length = 2 + statement->guard_is_negated;
    if (tokens->count <= length)
        reject(parser);
    resolve(parser, &tokens->items[length - 1], scope);
    statement->guard = tokens->items[length - 1].symbol;
    if (!is_register(statement->guard))
        reject(parser);
    *tokens = (struct tokens){tokens->items + length, tokens->count - length};
}

static bool writes_first_operand(const struct statement *statement)
{
    const struct token *opcode = statement->opcode, *first = statement->operands[0].items;
    if (!statement->operands[0].count || token_is(first, "["))
        return false;
    if (token_begins(opcode, "call"))
        return token_is(first, "(");
    return token_has(opcode, "red") || !token_begins_any(opcode, "bar barrier brx nanosleep");
}

/* A checked copy has another address and more parameters, so only direct calls can be rewritten. */
static void reject_function_pointers(struct parser *parser, const struct statement *statement)
{
    const struct token *callee = NULL;
    if (token_begins(statement->opcode, "call")) {
        callee = statement->operands[first_source(statement)].items;
        if (!callee || !callee->symbol || callee->symbol->kind != SYMBOL_FUNCTION)
            give_up(parser->workspace, OBSTACLE_FUNCTION_POINTER);
    }
    EACH(token, statement->tokens) {
        if (token != callee && token->symbol && token->symbol->kind == SYMBOL_FUNCTION)
            give_up(parser->workspace, OBSTACLE_FUNCTION_POINTER);
    }
}

static void count_reads(const struct statement *statement)
{
    for (size_t i = first_source(statement); i < MOST_OPERANDS; i++) {
        EACH(token, statement->operands[i]) {
            if (!token->symbol)
                continue;
            token->symbol->read_count++;
            token->symbol->stored_count += i == 1 && token_begins(statement->opcode, "st");
            token->symbol->chosen_count += i < 3 && token_begins(statement->opcode, "selp");
            token->symbol->load_count += i == 1 && token_begins(statement->opcode, "ld");
        }
    }
}

static void resolve_statement(struct parser *parser, struct statement *statement,
                              const struct scope *scope)
{
    if (statement->tokens.count && token_is(statement->tokens.items, "@"))
        take_guard(parser, statement, scope);
    statement->opcode = statement->tokens.items;
    struct tokens rest = {statement->tokens.items + 1,
                          statement->tokens.count ? statement->tokens.count - 1 : 0};
    if (token_is(statement->opcode, ".callprototype"))
        give_up(parser->workspace, OBSTACLE_FUNCTION_POINTER);
    /*
     * setmaxnreg relies on the count of registers as built. isspacep.const would give another
     * answer, since the output reads constant memory as global memory.
     */
    if (token_begins_any(statement->opcode, "setmaxnreg isspacep.const"))
        give_up(parser->workspace, OBSTACLE_CONSTRUCT);
    EACH(token, rest) {
        if (token_is(token, "%total_smem_size")) /* which would count the shadow */
            give_up(parser->workspace, OBSTACLE_CONSTRUCT);
        if (token_is_name(token))
            resolve(parser, token, scope);
    }
    for (size_t i = 0; i < MOST_OPERANDS && rest.count; i++)
        statement->operands[i] = take_piece(&rest);
    if (writes_first_operand(statement))
        statement->written = statement->operands[0];
    EACH(token, statement->written) {
        if (is_register(token->symbol)) {
            token->symbol->definition = statement;
            token->symbol->definition_count++;
        }
    }
    count_reads(statement);
    reject_function_pointers(parser, statement);
}

static void parse_function(struct parser *parser, struct function *function)
{
    parser->function = function;
    parser->at = lexer_rest(parser->workspace, function->item->text).items;
    parser->scope = NEW(parser->workspace, struct scope);
    parser->frame = NULL;
    parser->frames = (struct dictionary){0};
    parser->scopes.count = 0;
    read_header(parser);
    read_body(parser);
    for (size_t i = 0; i < function->statements.count; i++) {
        struct statement *statement = &function->statements.items[i];
        if (statement->label) {
            statement->label->target = statement;
            /* The colon stands in for an opcode, so that no stage need test for NULL. */
            statement->opcode = statement->tokens.items + 1;
        } else {
            resolve_statement(parser, statement, parser->scopes.items[i]);
        }
    }
    if (function->item->unit->version > parser->syntax.version)
        parser->syntax.version = function->item->unit->version;
}

struct kernel_syntax parse_kernel(struct workspace *workspace, struct units units,
                                  const struct item *kernel)
{
    struct parser parser = {.workspace = workspace, .units = units};
    add_function(&parser, kernel);
    for (struct function *each = parser.syntax.functions; each; each = each->next)
        parse_function(&parser, each);
    return parser.syntax;
}
