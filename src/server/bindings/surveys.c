#include "server/bindings/binding.h"

#include "analysis/roofs/fit.h"
#include "modelling/terrain/cells.h"
#include "server/source/ground.h"

static Surface *surface_named(Call *call, const Val *table)
{
    if (!*table->text || call->run->srid == SRID_UNCHOSEN)
        return NULL;
    if (call->row)
        call->row->on_ground = true;
    return ground_named(call->run, table->text, false);
}

static void report(Call *call, const char *name, Val value)
{
    if (call->row && !value.null)
        seq_push(call->reports, (Report){call->row, name, value});
}

/* Of the polygons of one row. */
static void fit_row(Call *call, Mesh *out, const Mesh *outlines, const Val *a)
{
    static const char *const reasons[] = {[FIT_NO_DATA] = "the surface has no data there",
                                          [FIT_NOT_THERE] = "the surface shows no building there",
                                          [FIT_NO_PLANES] = "no roof could be fitted to the surface"};
    Surface *surface = surface_named(call, &a[0]), *ground = surface_named(call, &a[1]);
    if (!surface || !(a[2].number > 0))
        refuse(FAULT_VALUE, "it needs a surface, and a height above 0");
    RoofFit fit = {0};
    each_face (face, outlines) {
        Raster cells = surface_cells(surface, bounds_grown(face_bounds(face), ROOF_MARGIN));
        double *heights = ground ? NEW_ARRAY(double, face->count) : NULL;
        for (int i = 0; ground && i < face->count; i++)
            heights[i] = surface_height(ground, face->points[i]);
        RoofFit part = roof_fit(out, face, &(RoofSurvey){&cells, heights, a[2].number}, call->rule);
        if (part.result != FIT_MEASURED)
            call_problem(call, "approximated", "%s, so it is a block", reasons[part.result]);
        fit = roof_fits_joined(fit, part);
    }
    report(call, "roof", val_text(fit.result == FIT_MEASURED ? "measured" : "block"));
    report(call, "roof_error", val_float(rint(fit.error * 1000) / 1000));
    report(call, "roof_slope", val_float(rint(fit.slope * 10) / 10));
    report(call, "roof_height", val_float(rint(fit.height * 1000) / 1000));
}

BIND_SHAPE_OP(fit_roof)
{
    for (int first = 0, end = 0; first < in->count; first = end) {
        while (end < in->count && in->faces[end].origin == in->faces[first].origin)
            end++;
        call->row = row_of(&in->faces[first]);
        fit_row(call, out, &(Mesh){.faces = in->faces + first, .count = end - first}, a);
    }
}

BIND_FUNCTION(ground_percentile)
{
    if (!(a[2].number >= 0 && a[2].number <= 100))
        refuse(FAULT_VALUE, "percent must be from 0 to 100");
    const Mesh *mesh = &a[0].view->mesh;
    Surface *surface = surface_named(call, &a[1]);
    double height = surface ? surface_percentile(surface, mesh, a[2].number) : mesh_bounds(mesh).low.z;
    return surface && surface->missed ? NULL_VAL : val_measure(height);
}
