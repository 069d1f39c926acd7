/* Reads operands.txt, which describes its own format, once for each new kernel. */
#include "core/model/operand_rules.h"

#include "core/base/compiler.h"
#include "core/base/embed.h"
#include "core/base/lock.h"
#include "core/base/pattern.h"
#include "core/base/table.h"
#include "core/base/writer.h"
#include "core/interface/operations.h"

#include <stdlib.h>
#include <string.h>

EMBED(known_kernels, DATA_FOLDER "/model/operands.txt");

static struct table interned;

/* Goes to just behind the next line that begins with the word. NULL if none does before `end`. */
static const char *next_line(const char *from, const char *end, const char *word)
{
    const char *line = memmem(from, end - from, word, strlen(word));
    return line ? line + strlen(word) : NULL;
}

static long take_number(const char **text)
{
    return strtol(*text, (char **)text, 10);
}

/* NULL if the kernel has no such argument. */
static const struct parameter *take_argument(const char **text, const struct kernel *kernel)
{
    long index = take_number(text);
    if (index < 0)
        index += kernel->count;
    return index >= 0 && index < kernel->count ? &kernel->parameters[index] : NULL;
}

static bool fits(const char *rule, const char *end, const struct kernel *kernel)
{
    char pattern[128];
    struct writer out = writer_open(pattern, sizeof pattern, WRITER_NO_FILE);
    writer_bytes(&out, rule, strcspn(rule, "\n"));
    if (!pattern_matches(pattern, kernel->name))
        return false;
    const char *line = next_line(rule, end, "\nsize ");
    if (!line)
        return true;
    const struct parameter *argument = take_argument(&line, kernel);
    long low = take_number(&line), high = take_number(&line);
    return argument && argument->size >= low && argument->size <= high;
}

static void add_pointer(struct operand_rules *rules, const char *line, const struct kernel *kernel,
                        enum access access)
{
    const struct parameter *argument = take_argument(&line, kernel);
    if (!argument || rules->count == MOST_OPERAND_RULES)
        return;
    long offset = take_number(&line);
    if (offset < 0)
        offset += argument->size;
    if (offset >= 0 && offset + sizeof(uintptr_t) <= argument->size)
        rules->items[rules->count++] = (struct operand_rule){
            .argument = argument - kernel->parameters, .offset = offset, .access = access};
}

static const struct operand_rules *parse(const char *rule, const char *end,
                                         const struct kernel *kernel)
{
    static const char *const words[] = {
        [ACCESS_USES] = "\nuses ", [ACCESS_READS] = "\nreads ", [ACCESS_WRITES] = "\nwrites "};
    struct operand_rules rules = {0};
    for (enum access access = 0; access < LENGTH(words); access++)
        for (const char *line = rule; (line = next_line(line, end, words[access]));)
            add_pointer(&rules, line, kernel, access);
    struct entry *row = table_obtain(&interned, &rules, sizeof rules, sizeof *row + sizeof rules);
    return row ? (const struct operand_rules *)(row + 1) : NULL;
}

const struct operand_rules *operand_rules_for(const struct kernel *kernel)
{
    ASSERT_LOCKED();
    if (!kernel->takes_rules || !kernel->name || !kernel->has_layout)
        return NULL;
    const char *end = known_kernels + strlen(known_kernels);
    for (const char *rule = next_line(known_kernels, end, "\nkernel "), *next; rule; rule = next) {
        next = next_line(rule, end, "\nkernel ");
        if (fits(rule, next ? next : end, kernel))
            return parse(rule, next ? next : end, kernel);
    }
    return NULL;
}
