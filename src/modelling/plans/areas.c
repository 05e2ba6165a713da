#include "modelling/plans/areas.h"

/* By Green's theorem: the integral of x dy, with x held back to the cut. */
static double area_before(const Face *face, const Vec2 *flat, double cut)
{
    double area = 0;
    each_edge (a, b, face) {
        double low = lesser(flat[a].x, flat[b].x), high = greater(flat[a].x, flat[b].x);
        double before = high <= cut ? 1 : low >= cut ? 0 : (cut - low) / (high - low);
        area += (flat[b].y - flat[a].y) * (before * (low + lesser(high, cut)) / 2 + (1 - before) * cut);
    }
    return area;
}

Piece *widths_for_areas(const Face *face, const Piece *areas, int count)
{
    if (face->form != FORM_POLYGON)
        refuse(FAULT_VALUE, "it works on polygons only");
    Scope scope = face_scope(face);
    const Vec2 *flat = face_flat_points(face, &scope);
    double whole = area_before(face, flat, scope.size.x), spare = whole, shares = 0, laid = 0, last = 0;
    Piece *pieces = NEW_ARRAY(Piece, count);
    for (int i = 0; i < count; i++) {
        pieces[i] = piece_within(areas[i], whole);
        if (pieces[i].size < 0)
            refuse(FAULT_VALUE, "area %d is negative", i + 1);
        spare -= pieces[i].size, shares += pieces[i].share;
    }
    for (int i = 0; i < count; i++) {
        poll_host();
        laid += pieces[i].size + (shares > 0 && spare > 0 ? pieces[i].share * spare / shares : 0);
        double low = last, high = scope.size.x;
        for (int step = 0; step < 50 && laid < whole - EPSILON; step++)
            *(area_before(face, flat, (low + high) / 2) < laid ? &low : &high) = (low + high) / 2;
        pieces[i] = (Piece){.size = high - last};
        last = high;
    }
    return pieces;
}
