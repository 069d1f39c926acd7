/* Finds the PTX in what a program hands to the driver. The stand-in cannot run machine code. */
#include "tests/standins/cuda/standin.h"

#include <dlfcn.h>
#include <elf.h>

static const char wrapper_magic[] = "\xb1\x43\x62\x46", fat_binary_magic[] = "\x50\xed\x55\xba";
enum { PTX = 1, LZ4 = 0x2000, ZSTD = 0x8000, ARCHITECTURE = 90 };

struct wrapper {
    uint32_t magic, version;
    const char *image;
    const char *const *linked; /* in version 2, the images that were linked into it */
};

struct fat_binary {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
};

struct entry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t packed_size, unused[2], architecture, name[2];
    uint64_t flags, reserved, unpacked_size;
};

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void write_cubin(FILE *text, const char *image)
{
    const Elf64_Ehdr *header = (const void *)image;
    const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);
    const char *names = image + sections[header->e_shstrndx].sh_offset;
    for (const Elf64_Shdr *each = sections; each < sections + header->e_shnum; each++)
        if (begins_with(names + each->sh_name, ".nv_debug_ptx_txt"))
            for (size_t i = each->sh_offset; i < each->sh_offset + each->sh_size; i++)
                fputc(image[i] ? image[i] : '\n', text);
}

static void *library_function(const char *library, const char *name)
{
    void *function = dlsym(dlopen(library, RTLD_NOW), name);
    if (!function) {
        fprintf(stderr, "The stand-in needs %s to unpack a fat binary.\n", library);
        abort();
    }
    return function;
}

static void write_entry(FILE *text, const struct entry *entry)
{
    const char *packed = (const char *)entry + entry->header_size;
    size_t size = entry->flags & (LZ4 | ZSTD) ? entry->unpacked_size : entry->size;
    char *image = calloc(1, size + 1);
    if (entry->flags & ZSTD) {
        size_t (*unpack)(void *, size_t, const void *, size_t) =
            library_function("libzstd.so.1", "ZSTD_decompress");
        unpack(image, size, packed, entry->packed_size);
    } else if (entry->flags & LZ4) {
        int (*unpack)(const char *, char *, int, int) =
            library_function("liblz4.so.1", "LZ4_decompress_safe");
        unpack(packed, image, (int)entry->packed_size, (int)size);
    } else {
        memcpy(image, packed, size);
    }
    image_write_ptx(text, image);
    free(image);
}

/* PTX for a later GPU serves too, in place of the machine code that would lie beside it. */
static unsigned rank(const struct entry *entry)
{
    if (entry->kind != PTX)
        return 0;
    return entry->architecture <= ARCHITECTURE ? entry->architecture : 1;
}

static void write_fat_binary(FILE *text, const struct fat_binary *header)
{
    const struct entry *best = NULL;
    for (size_t at = 0; at < header->size;) {
        const struct entry *entry = (const void *)((const char *)header + header->header_size + at);
        best = !best || rank(entry) > rank(best) ? entry : best;
        at += entry->header_size + entry->size;
    }
    if (best)
        write_entry(text, best);
}

void image_write_ptx(FILE *text, const void *image)
{
    const struct wrapper *wrapper = image;
    if (begins_with(image, ELFMAG))
        write_cubin(text, image);
    else if (begins_with(image, fat_binary_magic))
        write_fat_binary(text, image);
    else if (!begins_with(image, wrapper_magic))
        fprintf(text, "%s\n", (const char *)image);
    else if (wrapper->version == 1)
        image_write_ptx(text, wrapper->image);
    else
        for (const char *const *each = wrapper->linked; *each; each++)
            image_write_ptx(text, *each);
}

char *image_read(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    fseek(file, 0, SEEK_END);
    size_t size = ftell(file);
    rewind(file);
    char *image = malloc(size + 1);
    image[fread(image, 1, size, file)] = '\0';
    fclose(file);
    return image;
}

/* The linker's "cubin" is its inputs' PTX, one file after another. */
struct CUlinkState_st {
    FILE *file;
    char *text;
    size_t size;
};

#define JIT_OPTIONS (unsigned, count), (CUjit_option *, options), (void **, values)

TWO_NAMES(cuLinkCreate_v2, cuLinkCreate, JIT_OPTIONS, (CUlinkState *, state))
{
    *state = calloc(1, sizeof **state);
    (*state)->file = open_memstream(&(*state)->text, &(*state)->size);
    return CUDA_SUCCESS;
}

TWO_NAMES(cuLinkAddData_v2, cuLinkAddData, (CUlinkState, state), (CUjitInputType, type),
          (void *, image), (size_t, size), (const char *, name), JIT_OPTIONS)
{
    char *terminated = memcpy(calloc(1, size + 1), image, size);
    image_write_ptx(state->file, terminated);
    free(terminated);
    return CUDA_SUCCESS;
}

TWO_NAMES(cuLinkAddFile_v2, cuLinkAddFile, (CUlinkState, state), (CUjitInputType, type),
          (const char *, path), JIT_OPTIONS)
{
    char *image = image_read(path);
    if (!image)
        return CUDA_ERROR_FILE_NOT_FOUND;
    image_write_ptx(state->file, image);
    free(image);
    return CUDA_SUCCESS;
}

FUNCTION(cuLinkComplete, (CUlinkState, state), (void **, image), (size_t *, size))
{
    fflush(state->file);
    *image = state->text;
    if (size)
        *size = state->size + 1;
    return CUDA_SUCCESS;
}

FUNCTION(cuLinkDestroy, (CUlinkState, state))
{
    fclose(state->file);
    free(state->text);
    free(state);
    return CUDA_SUCCESS;
}
