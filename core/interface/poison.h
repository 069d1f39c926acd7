/* What strict mode fills new memory with. Repeated, it is a NaN of every width. */
#pragma once

enum { POISON = 0xfff5, POISON_SIZE = 2 };
