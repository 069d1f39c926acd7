/* Turns a list of (type, name) pairs into a function's parameters, or into a call's arguments. */
#pragma once

#define PARAMETERS(...) __VA_OPT__(PAIRS_MAP(PAIR_PARAMETER, __VA_ARGS__))
#define ARGUMENTS(...) __VA_OPT__(PAIRS_MAP(PAIR_ARGUMENT, __VA_ARGS__))
/* The same with a comma in front, unless the list is empty. */
#define AND_PARAMETERS(...) __VA_OPT__(, ) PARAMETERS(__VA_ARGS__)
#define AND_ARGUMENTS(...) __VA_OPT__(, ) ARGUMENTS(__VA_ARGS__)

#define PAIR_PARAMETER(type, name) type name
#define PAIR_ARGUMENT(type, name) name

#define PAIRS_MAP(f, pair, ...) f pair __VA_OPT__(, PAIRS_2(f, __VA_ARGS__))
#define PAIRS_2(f, pair, ...) f pair __VA_OPT__(, PAIRS_3(f, __VA_ARGS__))
#define PAIRS_3(f, pair, ...) f pair __VA_OPT__(, PAIRS_4(f, __VA_ARGS__))
#define PAIRS_4(f, pair, ...) f pair __VA_OPT__(, PAIRS_5(f, __VA_ARGS__))
#define PAIRS_5(f, pair, ...) f pair __VA_OPT__(, PAIRS_6(f, __VA_ARGS__))
#define PAIRS_6(f, pair, ...) f pair __VA_OPT__(, PAIRS_7(f, __VA_ARGS__))
#define PAIRS_7(f, pair, ...) f pair __VA_OPT__(, PAIRS_8(f, __VA_ARGS__))
#define PAIRS_8(f, pair, ...) f pair __VA_OPT__(, PAIRS_9(f, __VA_ARGS__))
#define PAIRS_9(f, pair, ...) f pair __VA_OPT__(, PAIRS_10(f, __VA_ARGS__))
#define PAIRS_10(f, pair, ...) f pair __VA_OPT__(, PAIRS_11(f, __VA_ARGS__))
#define PAIRS_11(f, pair, ...) f pair __VA_OPT__(, PAIRS_12(f, __VA_ARGS__))
#define PAIRS_12(f, pair, ...) f pair __VA_OPT__(, PAIRS_13(f, __VA_ARGS__))
#define PAIRS_13(f, pair, ...) f pair __VA_OPT__(, PAIRS_14(f, __VA_ARGS__))
#define PAIRS_14(f, pair, ...) f pair __VA_OPT__(, PAIRS_15(f, __VA_ARGS__))
#define PAIRS_15(f, pair, ...) f pair __VA_OPT__(, PAIRS_16(f, __VA_ARGS__))
#define PAIRS_16(f, pair) f pair
