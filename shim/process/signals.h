/* Reports before a fatal signal takes effect, and keeps the program's handlers out of our lock. */
#pragma once

void signals_set_up(void);
void signals_install(void);
