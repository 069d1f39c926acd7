/* Reads the container formats of clang-offload-bundler. */
#include "backends/hip/bundles.h"

#include "core/base/dlerror.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"

struct bytes {
    const char *start;
    size_t size;
};

static bool holds(struct bytes image, uint64_t offset, uint64_t size)
{
    return offset <= image.size && size <= image.size - offset;
}

/* Little-endian. 0 past the end. */
static uint64_t number_at(struct bytes image, size_t offset, size_t width)
{
    uint64_t number = 0;
    if (holds(image, offset, width))
        memcpy(&number, image.start + offset, width);
    return number;
}

static bool begins_with(struct bytes image, const char *magic)
{
    return holds(image, 0, strlen(magic)) && strncmp(image.start, magic, strlen(magic)) == 0;
}

/* A code object does not state its size, but its section headers come last. */
static struct bytes whole_elf(struct bytes image)
{
    uint64_t size = number_at(image, offsetof(Elf64_Ehdr, e_shoff), 8) +
                    number_at(image, offsetof(Elf64_Ehdr, e_shnum), 2) * sizeof(Elf64_Shdr);
    return (struct bytes){image.start, image.size == SIZE_MAX ? size : image.size};
}

/* A target's name ends with its architecture, or goes on with features after a colon. */
static bool names_architecture(struct bytes name, const char *architecture)
{
    const char *colon = memchr(name.start, ':', name.size);
    size_t end = colon ? (size_t)(colon - name.start) : name.size, length = strlen(architecture);
    return length && length <= end && memcmp(name.start + end - length, architecture, length) == 0;
}

/* After the magic and a count, each entry has an offset, a size, and its target's name. */
static struct code_object entry_for(struct bytes image, const char *architecture)
{
    struct code_object first = {0};
    size_t at = strlen(BUNDLE_MAGIC) + 8;
    for (uint64_t left = number_at(image, at - 8, 8); left > 0 && holds(image, at, 24); left--) {
        uint64_t offset = number_at(image, at, 8), size = number_at(image, at + 8, 8);
        uint64_t name_length = number_at(image, at + 16, 8);
        at += 24;
        if (!holds(image, at, name_length) || !holds(image, offset, size))
            return (struct code_object){0};
        struct bytes entry = {image.start + offset, size};
        struct bytes name = {image.start + at, name_length};
        at += name_length;
        if (!memmem(name.start, name.size, "amdgcn", 6) || !begins_with(entry, ELFMAG))
            continue;
        if (names_architecture(name, architecture))
            return (struct code_object){entry.start, entry.size};
        if (first.bytes)
            first.is_a_guess = true;
        else
            first = (struct code_object){entry.start, entry.size};
    }
    return first;
}

static bool inflate(unsigned method, char *into, size_t size, struct bytes from)
{
    enum { ZLIB, ZSTD };
    KEEPING_DLERROR;
    void *library = dlopen(method == ZSTD ? "libzstd.so.1" : "libz.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
    if (method == ZLIB) {
        int (*uncompress)(char *, size_t *, const char *, size_t) = dlsym(library, "uncompress");
        size_t length = size;
        return uncompress(into, &length, from.start, from.size) == 0 && length == size;
    }
    size_t (*frame_size)(const char *, size_t) = dlsym(library, "ZSTD_findFrameCompressedSize");
    size_t (*decompress)(char *, size_t, const char *, size_t) = dlsym(library, "ZSTD_decompress");
    size_t length = frame_size(from.start, from.size);
    return length <= from.size && decompress(into, size, from.start, length) == size;
}

/* "CCOB", version, method, then by version: [total size], inflated size, a hash of 8 bytes. */
static struct bytes decompress_bundle(struct bytes image)
{
    enum { LARGEST = 1U << 30 };
    uint64_t version = number_at(image, 4, 2), method = number_at(image, 6, 2);
    size_t width = version >= 3 ? 8 : 4, size_at = version >= 2 ? 8 + width : 8;
    size_t size = number_at(image, size_at, width), header = size_at + width + 8;
    if (version < 1 || version > 3 || method > 1 || size > LARGEST || !holds(image, 0, header))
        return (struct bytes){0};
    size_t rest = image.size - header < LARGEST ? image.size - header : LARGEST;
    char *inflated = malloc(size);
    if (inflated && inflate(method, inflated, size, (struct bytes){image.start + header, rest}))
        return (struct bytes){inflated, size};
    free(inflated);
    return (struct bytes){0};
}

struct code_object bundle_open(const char *start, size_t size, const char *architecture)
{
    struct bytes image = {start, size};
    struct code_object found = {0};
    void *inflated = NULL;
    if (begins_with(image, "CCOB")) {
        image = decompress_bundle(image);
        inflated = (void *)image.start;
    }
    if (begins_with(image, BUNDLE_MAGIC))
        found = entry_for(image, architecture);
    else if (begins_with(image, ELFMAG))
        found = (struct code_object){image.start, whole_elf(image).size};
    found.inflated = inflated;
    return found;
}
