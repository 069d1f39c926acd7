/* Catches each way in which a program ends of its own accord. */
#pragma once

/* At load, so that the report comes after the destructors of the program and its libraries. */
void exits_set_up(void);
/* On the main thread, which can end without passing a function of ours. */
void exits_watch_main_thread(void);
