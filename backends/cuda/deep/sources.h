/* The images that modules and libraries were loaded from. Needs deep mode's lock. */
#pragma once

#include "backends/cuda/deep/state.h"
#include "backends/cuda/driver.h"

struct source_images;

/* The size is 0 if the image tells its own. Adds to the list, which may be NULL, and returns it. */
struct source_images *sources_add_image(struct source_images *images, const void *bytes,
                                        size_t size);
struct source_images *sources_add_file(struct source_images *images, const char *path);
/* The images of a link, if the image is the cubin that came of it. Otherwise the image itself. */
struct source_images *sources_of_image(const void *image);

/* A module, a library or a link stands for the images from now on, and owns them. */
void sources_bind(const void *handle, struct source_images *images);
/* A module or a function of a library stands for the same. */
void sources_alias(const void *handle, const void *library);
/* The library has a kernel of this name. */
void sources_note_name(const char *name, const void *library);
/* NULL if there are none. */
struct source_images *sources_of(const void *handle);
/* The link has made this cubin of its images. */
void sources_linked(const void *link, const void *cubin);
/* Forgets the handle and its aliases. */
void sources_forget(const void *handle);

/* Those that a launch's CUfunction or CUkernel came from, or NULL. */
struct source_images *sources_of_kernel(CUfunction handle, CUmodule module, const char *name);
struct rewritten sources_rewrite(struct source_images *images, unsigned architecture,
                                 struct rewrite_request request);
