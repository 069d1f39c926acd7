/* The image may be damaged or unaligned, so each header is copied, and each offset is checked. */
#include "rewriter/cubins.h"

#include <elf.h>
#include <string.h>

bool is_cubin(struct image image)
{
    return image.size >= sizeof(Elf64_Ehdr) && strncmp(image.bytes, ELFMAG, SELFMAG) == 0;
}

size_t cubin_size(const void *cubin)
{
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    size_t sections = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    size_t segments = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    return sections > segments ? sections : segments;
}

struct image image_slice(struct image image, uint64_t offset, uint64_t size)
{
    return offset <= image.size && size <= image.size - offset && size
               ? (struct image){(const char *)image.bytes + offset, size}
               : (struct image){0};
}

const char *image_string(struct image table, uint64_t offset)
{
    const char *text = offset < table.size ? (const char *)table.bytes + offset : NULL;
    return text && memchr(text, 0, table.size - offset) ? text : NULL;
}

static Elf64_Shdr section_header(struct image cubin, const Elf64_Ehdr *header, size_t index)
{
    Elf64_Shdr section = {0};
    struct image bytes =
        image_slice(cubin, header->e_shoff + index * sizeof section, sizeof section);
    if (bytes.size)
        memcpy(&section, bytes.bytes, sizeof section);
    return section;
}

struct image cubin_section(struct image cubin, const char *name)
{
    Elf64_Ehdr header = {0};
    if (is_cubin(cubin))
        memcpy(&header, cubin.bytes, sizeof header);
    Elf64_Shdr names = section_header(cubin, &header, header.e_shstrndx);
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = section_header(cubin, &header, i);
        const char *each =
            image_string(image_slice(cubin, names.sh_offset, names.sh_size), section.sh_name);
        if (each && strcmp(each, name) == 0)
            return image_slice(cubin, section.sh_offset, section.sh_size);
    }
    return (struct image){0};
}
