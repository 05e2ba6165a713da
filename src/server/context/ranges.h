/* The least and most that an expression of the rules can be, without running it. */
#pragma once

#include "server/runtime/run.h"

/* Of a number; of all of an array's; or of a vector's x and y. NULL counts as no number. */
typedef struct Range {
    double low, high;
} Range;

#define ANY_NUMBER ((Range){-INFINITY, INFINITY})
#define NO_NUMBER ((Range){INFINITY, -INFINITY})

static inline Range range_join(Range a, Range b)
{
    return (Range){lesser(a.low, b.low), greater(a.high, b.high)};
}

/* The farthest from zero. */
static inline double range_size(Range range)
{
    return greater(0, greater(-range.low, range.high));
}

/* `variables` has those of the definition that the term stands in. */
Range range_of_term(const Grammar *grammar, const Term *term, const Range *variables);
