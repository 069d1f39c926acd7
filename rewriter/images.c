/*
 * The driver prefers a cubin that the GPU can run, and compiles PTX only if there is none. PTX for
 * another architecture than that cubin's was compiled separately and may behave differently, so it
 * is not taken.
 */
#include "rewriter/images.h"

#include "rewriter/cubins.h"
#include "rewriter/fat_binaries.h"

#include <limits.h>
#include <lz4.h>
#include <string.h>
#include <zstd.h>

/* __fatBinC_Wrapper_t. Separate compilation lists the fat binaries that were linked. */
struct wrapper {
    uint32_t magic, version;
    const void *fat_binary;
    const void *const *linked;
};
enum { VERSION_LINKED = 2 };

static bool is_wrapper(const void *image)
{
    static const char magic[] = "\xb1\x43\x62\x46";
    return strncmp(image, magic, strlen(magic)) == 0;
}

size_t image_size(const void *image)
{
    struct image endless = {image, SIZE_MAX};
    if (is_wrapper(image))
        return 0;
    /* A short text of PTX may end before a fat binary's magic number would. */
    if (strnlen(image, sizeof(uint32_t)) == sizeof(uint32_t) && fat_binary_size(endless))
        return fat_binary_size(endless);
    return is_cubin(endless) ? cubin_size(image) : strlen(image) + 1;
}

static struct image unpack(struct workspace *workspace, const struct fat_entry *entry)
{
    if (entry->packing == PACKED_NOT)
        return entry->contents;
    struct image packed = entry->contents;
    char *bytes = workspace_allocate(workspace, entry->unpacked_size, 1);
    size_t size =
        entry->packing == PACKED_ZSTD
            ? ZSTD_decompress(bytes, entry->unpacked_size, packed.bytes, packed.size)
            : (size_t)LZ4_decompress_safe(packed.bytes, bytes, (int)(packed.size & INT_MAX),
                                          (int)entry->unpacked_size);
    if (size > entry->unpacked_size)
        give_up(workspace, OBSTACLE_UNREADABLE);
    return (struct image){bytes, size};
}

static bool forbids_fusion(struct image options)
{
    return options.size &&
           (memmem(options.bytes, options.size, "fmad false", strlen("fmad false")) ||
            memmem(options.bytes, options.size, "fmad=false", strlen("fmad=false")));
}

static bool add_cubin(struct workspace *workspace, struct ptx_sources *sources, struct image cubin)
{
    struct image text = cubin_section(cubin, ".nv_debug_ptx_txt");
    if (text.size)
        *GROW(workspace, *sources) = (struct ptx_source){
            text, cubin, forbids_fusion(cubin_section(cubin, ".note.nv.tkinfo"))};
    else
        sources->obstacle = OBSTACLE_NO_PTX;
    sources->has_other_code |=
        !text.size && memmem(cubin.bytes, cubin.size, ".text.", strlen(".text."));
    return text.size;
}

/* A cubin runs only within its major version, and PTX on any later GPU. */
static bool can_run(const struct fat_entry *entry, unsigned architecture)
{
    if (entry->is_specific)
        return entry->architecture == architecture;
    return entry->architecture <= architecture &&
           (entry->is_ptx || (entry->is_cubin && entry->architecture / 10 == architecture / 10));
}

/* The driver takes the newest architecture, and sm_90a before sm_90. */
static unsigned rank_of(const struct fat_entry *entry)
{
    return 2 * entry->architecture + entry->is_specific;
}

static void add_fat_binary(struct workspace *workspace, struct ptx_sources *sources,
                           struct image image, unsigned architecture)
{
    struct fat_entry entry, cubin = {0}, ptx = {0};
    for (size_t at = 0; fat_binary_next(image, &at, &entry);)
        if (entry.is_cubin && can_run(&entry, architecture) && rank_of(&entry) > rank_of(&cubin))
            cubin = entry;
    bool has_ptx = false;
    for (size_t at = 0; fat_binary_next(image, &at, &entry);) {
        has_ptx |= entry.is_ptx;
        if (entry.is_ptx && can_run(&entry, architecture) && rank_of(&entry) > rank_of(&ptx) &&
            (!cubin.is_cubin || rank_of(&entry) == rank_of(&cubin)))
            ptx = entry;
    }
    if (ptx.is_ptx)
        *GROW(workspace, *sources) = (struct ptx_source){
            .text = unpack(workspace, &ptx), .forbids_fusion = forbids_fusion(ptx.header)};
    else if (!cubin.is_cubin || !add_cubin(workspace, sources, unpack(workspace, &cubin)))
        sources->obstacle = has_ptx ? OBSTACLE_OTHER_PTX : OBSTACLE_NO_PTX;
}

static void add_unsized(struct workspace *workspace, struct ptx_sources *sources, const void *bytes,
                        unsigned architecture)
{
    if (!is_wrapper(bytes))
        image_add_sources(workspace, sources, (struct image){bytes, image_size(bytes)},
                          architecture);
}

void image_add_sources(struct workspace *workspace, struct ptx_sources *sources, struct image image,
                       unsigned architecture)
{
    const struct wrapper *wrapper = !image.size && is_wrapper(image.bytes) ? image.bytes : NULL;
    if (wrapper && wrapper->version == VERSION_LINKED && wrapper->linked) {
        for (const void *const *each = wrapper->linked; *each; each++)
            add_unsized(workspace, sources, *each, architecture);
    } else if (!image.size) {
        add_unsized(workspace, sources, wrapper ? wrapper->fat_binary : image.bytes, architecture);
    } else if (fat_binary_size(image)) {
        add_fat_binary(workspace, sources, image, architecture);
    } else if (is_cubin(image)) {
        add_cubin(workspace, sources, image);
    } else {
        *GROW(workspace, *sources) = (struct ptx_source){image};
    }
}
