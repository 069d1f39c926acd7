/* NVTX's three forms of text. */
#pragma once

enum { MESSAGE_ASCII = 1, MESSAGE_WIDE, MESSAGE_REGISTERED };

struct narrow {
    char text[128];
};

/* The text of a message, which may lie in `room`. NULL if it has none. */
const char *nvtx_text(int type, const void *message, struct narrow *room);
/* A lasting copy of it, which is the same for equal texts. */
const char *nvtx_interned(int type, const void *message);
/* From now on the handle stands for this lasting text. */
void nvtx_register_message(const void *handle, const char *text);
