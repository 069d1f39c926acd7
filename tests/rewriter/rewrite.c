/*
 * rewrite CHECKS KERNEL IMAGE...: prints the kernel with its checks, after comments that describe
 * it. CHECKS has a letter for each of bounds, initialisation and races, and l if the kernel may be
 * large. An obstacle is exit code 3.
 */
#include "rewriter/rewriter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ARCHITECTURE = 90, MOST_IMAGES = 8 };

static struct image read_image(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0)
        exit(2);
    size_t size = (size_t)ftell(file);
    char *bytes = malloc(size + 1);
    rewind(file);
    if (!bytes || fread(bytes, 1, size, file) != size)
        exit(2);
    fclose(file);
    return (struct image){bytes, size};
}

static void print_origin(const struct kernel_origin *origin)
{
    if (origin->kind != FROM_ARGUMENT) {
        printf("// origin %s\n", origin->name ? origin->name : "all-shared");
        return;
    }
    printf("// origin %u+%u%s%s%s%s%s%s\n", origin->argument, origin->offset,
           origin->reads ? " reads" : "", origin->writes ? " writes" : "",
           origin->updates ? " updates" : "", origin->escapes ? " escapes" : "",
           origin->reads_first ? " reads-first" : "", origin->writes_first ? " writes-first" : "");
}

static void print_description(const struct checked_kernel *kernel)
{
    static const char *const accesses[] = {
        [SITE_READS] = "reads", [SITE_UPDATES] = "updates", [SITE_WRITES] = "writes"};
    for (unsigned i = 0; i < kernel->origin_count; i++)
        print_origin(&kernel->origins[i]);
    for (unsigned i = 0; i < kernel->site_count; i++) {
        printf("// site %s", accesses[kernel->sites[i].access]);
        for (const struct kernel_frame *frame = kernel->sites[i].frame; frame;
             frame = frame->caller)
            printf(" %s:%u", frame->function ? frame->function : "", frame->line);
        printf("\n");
    }
    for (enum obstacle obstacle = FIRST_PARTIAL_OBSTACLE; obstacle < OBSTACLE_COUNT; obstacle++)
        if (kernel->partial_obstacles >> obstacle & 1)
            printf("// obstacle %s\n", obstacle_name(obstacle));
    if (kernel->has_other_addresses)
        printf("// other-addresses\n");
}

int main(int count, char **arguments)
{
    static struct image images[MOST_IMAGES];
    if (count < 4 || count > 3 + MOST_IMAGES)
        return 2;
    for (int i = 3; i < count; i++)
        images[i - 3] = read_image(arguments[i]);
    struct program *program = spacesan_rewriter.open(images, (size_t)count - 3, ARCHITECTURE);
    static struct rewritten result;
    result = spacesan_rewriter.rewrite(
        program, (struct rewrite_request){.kernel = arguments[2],
                                          .bounds = strchr(arguments[1], 'b'),
                                          .initialisation = strchr(arguments[1], 'i'),
                                          .races = strchr(arguments[1], 'r'),
                                          .may_be_large = strchr(arguments[1], 'l'),
                                          .has_room_for_shadow = true});
    spacesan_rewriter.close(program);
    if (result.obstacle) {
        printf("// obstacle %s\n", obstacle_name(result.obstacle));
        return 3;
    }
    print_description(result.kernel);
    fputs(result.text, stdout);
    return 0;
}
