#include "server/generate/reach.h"

Reach reach_of_row(Bounds searched, Bounds place)
{
    double reach = clamped(ceil(bounds_overhang(searched, place)), 0, 2 * MAX_COORDINATE);
    return (Reach){1, reach <= FARTHEST_USUAL ? reach : 0, reach};
}

void reach_add(Reach *reach, Reach more)
{
    *reach = (Reach){reach->rows + more.rows, reach->sum + more.sum, greater(reach->most, more.most)};
}

double reach_usual(Reach reach)
{
    return reach.rows ? lesser(reach.most, 2 * reach.sum / reach.rows) : 0;
}

Reach reach_thinned(Reach reach, double rows)
{
    return reach.rows > rows ? (Reach){rows, reach.sum * rows / reach.rows, reach.most} : reach;
}

void habits_note(Habits *habits, const Watch *watch, Bounds place)
{
    habits->finished += bounds_empty(watch->missed);
    each_bit (bit, watch->asked)
        if (!bounds_empty(watch->searched[bit]))
            reach_add(&habits->reach[bit], reach_of_row(watch->searched[bit], place));
}

void habits_add(Habits *habits, const Habits *more)
{
    habits->finished += more->finished;
    for (int bit = 0; bit < SYMBOL_BITS; bit++)
        reach_add(&habits->reach[bit], more->reach[bit]);
}

double habits_guess(const Habits *habits, int bit, double otherwise)
{
    enum { ENOUGH_ROWS = 100 };
    Reach reach = habits->reach[bit];
    if (reach.rows)
        return greater(reach_usual(reach), lesser(reach.most, SHORT_REACH));
    return habits->finished >= ENOUGH_ROWS ? NAN : otherwise;
}
