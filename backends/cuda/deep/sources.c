/*
 * A load only keeps its image. Nothing is unpacked or parsed until a launch needs it.
 *
 * A launch names a function, and the way from there to an image leads over several handles. So one
 * tree binds each key to a list of images: the handles of modules, libraries, kernels, functions
 * and links, and the hashes of linked cubins and of kernels' names. A list is freed with its last
 * binding.
 */
#include "backends/cuda/deep/sources.h"

#include "core/base/compiler.h"
#include "core/base/hashes.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct source_images {
    struct image *items;
    void **copies; /* for each item, the memory to free, or NULL */
    size_t count;
    unsigned references;     /* one for each binding */
    struct program *program; /* the rewriter's index, once there is one, for this architecture */
    unsigned architecture;
    struct binding *bindings;
};

struct binding {
    uintptr_t key; /* first, so that a key can stand for a binding in a search */
    struct source_images *images;
    struct binding *next; /* of the same images */
    const void *owner;    /* the binding ends when this handle is forgotten */
};

static PER_PROCESS void *bindings;
static PER_PROCESS bool has_links;

static int compare_keys(const void *first, const void *second)
{
    uintptr_t a = *(const uintptr_t *)first, b = *(const uintptr_t *)second;
    return (a > b) - (a < b);
}

static struct binding *binding_of(uintptr_t key)
{
    struct binding **found = tfind(&key, &bindings, compare_keys);
    return found ? *found : NULL;
}

struct source_images *sources_of(const void *handle)
{
    const struct binding *binding = binding_of((uintptr_t)handle);
    return binding ? binding->images : NULL;
}

const void *sources_owner(const void *handle)
{
    const struct binding *binding = binding_of((uintptr_t)handle);
    return binding ? binding->owner : NULL;
}

/* ---- Images ---- */

/* The list owns the copy. An image that is lost for lack of memory leaves its kernels unchecked. */
static struct source_images *append(struct source_images *images, struct image image, void *copy)
{
    images = images ? images : calloc(1, sizeof *images);
    struct image *items =
        images ? reallocarray(images->items, images->count + 1, sizeof *items) : NULL;
    if (items)
        images->items = items;
    void **copies = items ? reallocarray(images->copies, images->count + 1, sizeof *copies) : NULL;
    if (copies)
        images->copies = copies;
    if (!copies || !image.bytes) {
        free(copy);
        return images;
    }
    images->items[images->count] = image;
    images->copies[images->count++] = copy;
    return images;
}

struct source_images *sources_add_image(struct source_images *images, const void *bytes,
                                        size_t size)
{
    enum { LARGEST_COPY = 1 << 20 };
    size = size ? size : deep_rewriter()->image_size(bytes);
    /* A vendor's library has hundreds of megabytes of images, which stay mapped anyway. */
    if (size > LARGEST_COPY && dladdr(bytes, &(Dl_info){0}))
        return append(images, (struct image){bytes, size}, NULL);
    size_t length = size ? size : WRAPPER_SIZE;
    void *copy = malloc(length);
    return append(images, (struct image){copy ? memcpy(copy, bytes, length) : NULL, size}, copy);
}

struct source_images *sources_add_file(struct source_images *images, const char *path)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return images;
    void *copy = fstat(file, &status) == 0 && status.st_size > 0 ? malloc(status.st_size) : NULL;
    bool is_whole = copy && pread(file, copy, status.st_size, 0) == status.st_size;
    close(file);
    return append(images, (struct image){is_whole ? copy : NULL, is_whole ? status.st_size : 0},
                  copy);
}

static void release(struct source_images *images)
{
    if (--images->references)
        return;
    if (images->program)
        deep_rewriter()->close(images->program);
    for (size_t i = 0; i < images->count; i++)
        free(images->copies[i]);
    free(images->copies);
    free(images->items);
    free(images);
}

/* ---- Handles ---- */

static void unbind(struct binding *binding)
{
    struct binding **link = &binding->images->bindings;
    while (*link != binding)
        link = &(*link)->next;
    *link = binding->next;
    tdelete(binding, &bindings, compare_keys);
    release(binding->images);
    free(binding);
}

static void bind(uintptr_t key, struct source_images *images, const void *owner)
{
    struct binding *old = binding_of(key), *binding = malloc(sizeof *binding);
    images->references++;
    if (old)
        unbind(old);
    if (binding)
        *binding = (struct binding){key, images, images->bindings, owner};
    if (binding && tsearch(binding, &bindings, compare_keys)) {
        images->bindings = binding;
    } else {
        free(binding);
        release(images);
    }
}

void sources_bind(const void *handle, struct source_images *images)
{
    if (images)
        bind((uintptr_t)handle, images, handle);
}

void sources_alias(const void *handle, const void *library)
{
    const struct binding *known = binding_of((uintptr_t)library);
    if (known && handle && sources_of(handle) != known->images)
        bind((uintptr_t)handle, known->images, known->owner);
}

void sources_forget(const void *handle)
{
    struct source_images *images = sources_of(handle);
    if (!images)
        return;
    images->references++;
    for (struct binding *each = images->bindings, *next; each; each = next) {
        next = each->next;
        if (each->owner == handle)
            unbind(each);
    }
    release(images);
}

/* The keys of cubins and names are odd, so that none equals a handle. */
static uintptr_t key_of_cubin(const void *cubin)
{
    return hash_whole(cubin, deep_rewriter()->image_size(cubin)) | 1;
}

void sources_linked(const void *link, const void *cubin)
{
    if (!sources_of(link) || !cubin)
        return;
    has_links = true;
    bind(key_of_cubin(cubin), sources_of(link), NULL);
}

struct source_images *sources_of_image(const void *image)
{
    struct source_images *linked = has_links ? sources_of((const void *)key_of_cubin(image)) : NULL;
    return linked ? linked : sources_add_image(NULL, image, 0);
}

static uintptr_t key_of_name(const char *name)
{
    return hash_whole(name, strlen(name)) | 1;
}

void sources_note_name(const char *name, const void *library)
{
    sources_alias((const void *)key_of_name(name), library);
}

struct source_images *sources_of_kernel(CUfunction handle, CUmodule module, const char *name)
{
    typedef CUresult library_getter(void **, CUfunction);
    void *library = NULL;
    if (sources_of(module))
        return sources_of(module);
    if (sources_of(handle))
        return sources_of(handle);
    if (DRIVER_AS(library_getter *, "cuKernelGetLibrary")(&library, handle) == CUDA_SUCCESS) {
        sources_alias(module, library);
        return sources_of(library);
    }
    /* A graph's node can have a function that no hook has seen. Its name leads to a library. */
    const struct binding *named = binding_of(key_of_name(name));
    CUmodule its_module = NULL;
    if (!named || DRIVER(cuLibraryGetModule)(&its_module, (CUlibrary)named->owner) ||
        its_module != module)
        return NULL;
    return named->images;
}

struct rewritten sources_rewrite(struct source_images *images, unsigned architecture,
                                 struct rewrite_request request)
{
    const struct rewriter *rewriter = deep_rewriter();
    if (images->program && images->architecture != architecture) {
        rewriter->close(images->program);
        images->program = NULL;
    }
    if (!images->program) {
        images->architecture = architecture;
        images->program = rewriter->open(images->items, images->count, architecture);
    }
    return images->program ? rewriter->rewrite(images->program, request)
                           : (struct rewritten){OBSTACLE_UNREADABLE};
}
