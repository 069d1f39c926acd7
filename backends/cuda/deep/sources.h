/* The images that modules and libraries were loaded from. Needs deep mode's lock. */
#pragma once

#include "backends/cuda/deep/state.h"
#include "backends/cuda/driver.h"

struct source_images;

/* These two add to the list, which may be NULL, and return it. A size of 0 is worked out. */
struct source_images *sources_add_image(struct source_images *images, const void *bytes,
                                        size_t size);
struct source_images *sources_add_file(struct source_images *images, const char *path);
/* If a link made this cubin, returns the link's images. Otherwise returns a list of this one. */
struct source_images *sources_of_image(const void *image);

/* Ties the images to a module, a library or a link. They are kept until that is forgotten. */
void sources_bind(const void *handle, struct source_images *images);
/* Ties a module, kernel or function of a library to the library's images. */
void sources_alias(const void *handle, const void *library);
/* Notes that the library has a kernel of this name. */
void sources_note_name(const char *name, const void *library);
/* Returns NULL if no images are tied to the handle. */
struct source_images *sources_of(const void *handle);
/* Returns the module or library whose unloading ends the handle, or NULL if none is known. */
const void *sources_owner(const void *handle);
/* Notes that the link has made this cubin of its images. */
void sources_linked(const void *link, const void *cubin);
/* Forgets the handle and its aliases. */
void sources_forget(const void *handle);

/* Returns the images that a launch's CUfunction or CUkernel came from, or NULL. */
struct source_images *sources_of_kernel(CUfunction handle, CUmodule module, const char *name);
struct rewritten sources_rewrite(struct source_images *images, unsigned architecture,
                                 struct rewrite_request request);
