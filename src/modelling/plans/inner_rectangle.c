/* The largest block of free cells in a grid through the polygon's points, then pushed out to its edges. */
#include <stdlib.h>

#include "modelling/plans/setback.h"

enum { EVEN_LINES = 48, MOST_POINTS = 200, MOST_LINES = EVEN_LINES + MOST_POINTS + 1 };

typedef struct Lines {
    double at[MOST_LINES];
    int cells;
} Lines;

typedef struct Block {
    double low[2], high[2], area;
} Block;

static double coordinate(Vec2 point, int axis)
{
    return axis ? point.y : point.x;
}

static int rising(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void lay_lines(Lines *lines, const Face *face, const Vec2 *flat, int axis, double size)
{
    bool slanted = face->count > MOST_POINTS;
    each_edge (a, b, face)
        slanted |= fabs(flat[a].x - flat[b].x) > EPSILON && fabs(flat[a].y - flat[b].y) > EPSILON;
    int count = 0, even = face->count > MOST_POINTS ? MOST_LINES - 1 : EVEN_LINES;
    for (int i = 0; i < face->count && face->count <= MOST_POINTS; i++)
        lines->at[count++] = coordinate(flat[i], axis);
    for (int i = 0; slanted && i <= even; i++)
        lines->at[count++] = size * i / even;
    qsort(lines->at, count, sizeof(double), rising);
    lines->cells = 0;
    for (int i = 1; i < count; i++)
        if (lines->at[i] - lines->at[lines->cells] > 4 * EPSILON)
            lines->at[++lines->cells] = lines->at[i];
}

/* How far along the other axis an edge reaches while it is between `low` and `high`. False if it never is. */
static bool edge_span(Vec2 a, Vec2 b, int axis, double low, double high, double span[2])
{
    double from = coordinate(a, axis), to = coordinate(b, axis);
    if (greater(from, to) <= low + EPSILON || lesser(from, to) >= high - EPSILON)
        return false;
    double first = coordinate(a, !axis), rise = coordinate(b, !axis) - first;
    double enters = from == to ? 0 : clamped((low - from) / (to - from), 0, 1);
    double leaves = from == to ? 1 : clamped((high - from) / (to - from), 0, 1);
    span[0] = first + lesser(rise * enters, rise * leaves);
    span[1] = first + greater(rise * enters, rise * leaves);
    return true;
}

static void find_free_cells(bool *is_free, const Face *face, const Vec2 *flat, const Lines *rows, double low,
                            double high)
{
    bool blocked[MOST_LINES] = {0}, inside[MOST_LINES] = {0};
    double middle = (low + high) / 2, span[2];
    each_edge (a, b, face) {
        if (!edge_span(flat[a], flat[b], 0, low, high, span))
            continue;
        bool crosses = (flat[a].x < middle) != (flat[b].x < middle);
        for (int row = 0; row < rows->cells; row++) {
            blocked[row] |= span[1] > rows->at[row] + EPSILON && span[0] < rows->at[row + 1] - EPSILON;
            inside[row] ^= crosses && span[1] <= rows->at[row] + EPSILON;
        }
    }
    for (int row = 0; row < rows->cells; row++)
        is_free[row] = inside[row] && !blocked[row];
}

/* `starts` holds, for each row, where its run of free cells up to `end` began. */
static void try_blocks(Block *best, const double *starts, double end, const Lines *rows)
{
    int stack[MOST_LINES], height = 0;
    for (int row = 0; row <= rows->cells; row++) {
        while (height > 0 && (row == rows->cells || starts[stack[height - 1]] <= starts[row])) {
            double start = starts[stack[--height]], foot = rows->at[height ? stack[height - 1] + 1 : 0];
            double area = (end - start) * (rows->at[row] - foot);
            if (area > best->area + EPSILON)
                *best = (Block){{start, foot}, {end, rows->at[row]}, area};
        }
        stack[height++] = row;
    }
}

static void push_out(Block *block, const Face *face, const Vec2 *flat, int axis)
{
    double low = -INFINITY, high = INFINITY, span[2], middle = (block->low[axis] + block->high[axis]) / 2;
    each_edge (a, b, face)
        if (edge_span(flat[a], flat[b], !axis, block->low[!axis], block->high[!axis], span)) {
            if (span[0] > middle)
                high = lesser(high, span[0]);
            else
                low = greater(low, span[1]);
        }
    if (isfinite(high - low) && high > low)
        block->low[axis] = low, block->high[axis] = high;
}

void inner_rectangle(Mesh *out, const Face *face, Parting parting)
{
    Scope scope = face_scope(face);
    const Vec2 *flat = face_flat_points(face, &scope);
    Lines columns = {0}, rows = {0};
    lay_lines(&columns, face, flat, 0, scope.size.x);
    lay_lines(&rows, face, flat, 1, scope.size.y);

    Block best = {0};
    double starts[MOST_LINES] = {0};
    for (int column = 0; column < columns.cells; column++) {
        bool is_free[MOST_LINES];
        poll_host();
        find_free_cells(is_free, face, flat, &rows, columns.at[column], columns.at[column + 1]);
        for (int row = 0; row < rows.cells; row++)
            starts[row] = is_free[row] ? starts[row] : columns.at[column + 1];
        try_blocks(&best, starts, columns.at[column + 1], &rows);
    }
    if (best.area == 0) {
        mesh_add(out, face)->tags = parting.border;
        return;
    }
    push_out(&best, face, flat, 0);
    push_out(&best, face, flat, 1);
    Vec2 corners[] = {{best.low[0], best.low[1]},
                      {best.high[0], best.low[1]},
                      {best.high[0], best.high[1]},
                      {best.low[0], best.high[1]}};
    part_by_figure(out, face, &scope, corners, 4, parting);
}
