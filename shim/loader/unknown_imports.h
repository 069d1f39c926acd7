/* Finds the memory calls that loaded files are linked against and that have no hook. */
#pragma once

/* Sends such calls through the relays of unknown_calls.h. Only the first call does anything. */
void unknown_imports_relay(void);
