#include "modelling/faces/rhythm.h"

Rhythm rhythm_along(double length, const Piece *pattern, const char *const *names, int count)
{
    int period = count - (count > 2 && strcmp(names[0], names[count - 1]) == 0);
    Piece once = {0}, last = period < count ? pattern[period] : (Piece){0};
    for (int i = 0; i < count; i++) {
        if (pattern[i].size < 0 || pattern[i].share < 0)
            refuse(FAULT_VALUE, "size %d is negative", i + 1);
        if (i < period)
            once.size += pattern[i].size, once.share += pattern[i].share;
    }
    int repeats = even_count(greater(length - last.size - last.share, 0), once.size + once.share);
    if (repeats > 1 && once.share > 0 && repeats * once.size + last.size > length - EPSILON)
        repeats--;
    if (repeats > (MAX_PIECES - 1) / period)
        refuse(FAULT_LIMIT, "the pieces would pass the limit of %d", MAX_PIECES);

    double fixed = repeats * once.size + last.size, shares = repeats * once.share + last.share;
    double unit = shares > 0 ? greater(length - fixed, 0) / shares : 0,
           stretch = unit > 0 ? 1 : length / fixed;
    int total = repeats * period + count - period;
    Rhythm rhythm = {NEW_ARRAY(Piece, total), NEW_ARRAY(const char *, total), total};
    for (int i = 0; i < total; i++) {
        int which = i == total - 1 ? count - 1 : i % period;
        rhythm.pieces[i] = (Piece){.size = pattern[which].size * stretch + pattern[which].share * unit};
        rhythm.names[i] = names[which];
    }
    return rhythm;
}
