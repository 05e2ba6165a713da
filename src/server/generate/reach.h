/* How far rows have searched beyond their boxes, from which to guess how far others will. Only speed depends
 * on it. */
#pragma once

#include "server/context/neighbours.h"

/* A search that reaches farther, in metres, is taken to be an exception. */
enum { FARTHEST_USUAL = 400 };

/* So far it costs little to read, even in vain. */
enum { SHORT_REACH = 30 };

/* Of the rows that searched. */
typedef struct Reach {
    double rows, sum, most; /* the sum leaves out the exceptions */
} Reach;

Reach reach_of_row(Bounds searched, Bounds place);
void reach_add(Reach *reach, Reach more);

/* A few rows that search farther are better left to miss. */
double reach_usual(Reach reach);

/* The same, as if of at most so many rows. */
Reach reach_thinned(Reach reach, double rows);

/* Of one layer's rows. */
typedef struct Habits {
    double finished; /* rows that were derived to their end */
    Reach reach[SYMBOL_BITS];
} Habits;

void habits_note(Habits *habits, const Watch *watch, Bounds place);
void habits_add(Habits *habits, const Habits *more);

/* How far a row will search for that bit's symbols: `otherwise` if too little is known, and NAN if it will
 * not. */
double habits_guess(const Habits *habits, int bit, double otherwise);
