#include "modelling/solids/body.h"

/* No rule can name it, so lids merge only with each other. */
static const char lid_symbol[] = "(lid)";

Face bare_face(const Face *face)
{
    Face bare = face_offshoot(face, face->points, face->count);
    bare.tags = NULL;
    bare.bearing = NULL;
    if (face_meaning(face).surface)
        face_edit_meaning(&bare)->surface = NULL;
    return bare;
}

static Body lidded_body(const Mesh *mesh, bool keep_lids, bool needs_roof)
{
    Body body = {solid_of(mesh, SNAP)};
    each_face (face, mesh)
        if (face->form != FORM_POLYGON)
            mesh_add(&body.rest, face);
    Face *lid = NULL;
    if (body.solid.loose) {
        lid = NEW(Face);
        *lid = bare_face(body.solid.facets.items[0].source);
        lid->symbol = keep_lids ? lid->symbol : lid_symbol;
        solid_close(&body.solid, lid);
    }
    /* A flat polygon with a lid holds nothing, a recess with one is inside out, and bare walls are no solid.
     */
    each_item (shell, body.solid.shells) {
        double span = vec3_distance(shell->bounds.low, shell->bounds.high);
        bool roofless = false;
        each_item (number, shell->facets) {
            const Facet *facet = &body.solid.facets.items[*number];
            roofless |= needs_roof && facet->source == lid && facet->face.normal.z > 0.5;
        }
        if (!roofless && (shell->around != LOOSE || shell->volume > span * span * EPSILON))
            continue;
        each_item (number, shell->facets)
            body.solid.facets.items[*number].shell = LOOSE;
        body.solid.loose += shell->facets.count;
        shell->facets.count = 0;
    }
    each_item (facet, body.solid.facets)
        if (facet->shell == LOOSE && facet->source != lid)
            seq_push(body.sheets.facets, *facet);
    return body;
}

Body body_of(const Mesh *mesh, bool keep_lids)
{
    return lidded_body(mesh, keep_lids, true);
}

/* Of sheets, what lies inside the solids goes. */
static Body bodies_united(const Body *bodies, int count)
{
    Body united = {0};
    Solid *solids = NEW_ARRAY(Solid, count);
    for (int i = 0; i < count; i++) {
        solids[i] = bodies[i].solid;
        each_item (facet, bodies[i].sheets.facets)
            seq_push(united.sheets.facets, *facet);
        mesh_append(&united.rest, &bodies[i].rest);
    }
    united.solid = solid_valid(solids_united(solids, count));
    united.sheets = surface_clipped(&united.sheets, &united.solid, LYING_OUTSIDE);
    return united;
}

static Body settled_body(const Mesh *mesh, bool keep_lids)
{
    Body body = body_of(mesh, keep_lids);
    body.solid = solids_united(&body.solid, 1);
    return body;
}

Body body_cut(const Body *body, const Solid *solid, BooleanKind kind, int lyings)
{
    return (Body){solid_boolean(&body->solid, solid, kind), surface_clipped(&body->sheets, solid, lyings),
                  body->rest};
}

static Body cut_by(const Body *body, const Solid *solid, BooleanKind kind)
{
    return body_cut(body, solid, kind, kind == BOOLEAN_DIFFERENCE ? LYING_OUTSIDE : ~LYING_OUTSIDE);
}

void body_mesh(Mesh *out, const Body *body)
{
    int kept = out->count;
    Mesh all = {0};
    solid_mesh(&all, &body->solid);
    solid_mesh(&all, &body->sheets);
    mesh_reserve(out, all.count);
    each_face (face, &all)
        if (face->symbol != lid_symbol)
            out->faces[kept++] = *face;
    out->count = kept;
    mesh_append(out, &body->rest);
}

/* The first is there even if it is empty. */
static Mesh *operands_of(const Mesh *shape, int *count)
{
    *count = 1;
    each_face (face, shape)
        *count = face->operand > *count ? face->operand : *count;
    Mesh *operands = NEW_ZEROED(Mesh, *count);
    each_face (face, shape)
        mesh_add(&operands[face->operand ? face->operand - 1 : 0], face);
    return operands;
}

static Body united_meshes(const Mesh *meshes, int count, bool keep_lids)
{
    Body *bodies = NEW_ARRAY(Body, count);
    for (int i = 0; i < count; i++)
        bodies[i] = body_of(&meshes[i], keep_lids);
    return bodies_united(bodies, count);
}

/* The hollows that extruding inward has made, as solids. */
static Solid recesses_of(const Mesh *surfaces)
{
    Mesh *turned = NEW(Mesh);
    each_face (face, surfaces) {
        Face back = face_reversed(face);
        mesh_add(turned, &back);
    }
    return lidded_body(turned, true, false).solid;
}

/* Models cut as their boxes. With `recesses`, a mesh that encloses nothing cuts as those. */
static Solid cutter_of(const Mesh *meshes, int count, bool recesses)
{
    Solid *solids = NEW_ARRAY(Solid, count);
    for (int i = 0; i < count; i++) {
        Mesh *surfaces = NEW(Mesh);
        *surfaces = mesh_surfaces(&meshes[i]);
        solids[i] = body_of(surfaces, true).solid;
        if (recesses && solids[i].loose == solids[i].facets.count)
            solids[i] = recesses_of(surfaces);
    }
    return solids_united(solids, count);
}

void combine_operands(Mesh *out, const Mesh *shape, BooleanKind kind)
{
    int count = 0, first = out->count;
    const Mesh *operands = operands_of(shape, &count);
    /* Roofs alone stay open below. With a solid, they make one. */
    bool closed = false;
    for (int i = 0; i < count && kind != BOOLEAN_DIFFERENCE; i++)
        closed = closed || enclosed_volume(&operands[i]) > 0;
    Body body =
        kind == BOOLEAN_UNION ? united_meshes(operands, count, closed) : settled_body(operands, closed);
    int together = kind == BOOLEAN_DIFFERENCE ? count - 1 : 1;
    for (int i = 1; kind != BOOLEAN_UNION && i < count; i += together) {
        Solid cutter = cutter_of(operands + i, together, true);
        if (cutter.facets.count == 0 && operands[i].count)
            refuse(FAULT_VALUE, "operand %d encloses nothing, so it cannot cut; extrude it first", i + 1);
        body = cut_by(&body, &cutter, kind);
    }
    body_mesh(out, &body);
    for (int i = first; i < out->count; i++)
        out->faces[i].operand = 0;
}

void combine_with_others(Mesh *out, const Mesh *shape, const Mesh *others, int count, BooleanKind kind)
{
    Face bare = bare_face(shape->faces);
    Mesh *adopted = NEW_ZEROED(Mesh, count);
    for (int i = 0; i < count; i++)
        each_face (other, &others[i]) {
            Face *face = mesh_add(&adopted[i], &bare);
            face->points = other->points, face->count = other->count, face->form = other->form;
            face->ends = other->ends, face->rings = other->rings;
            face_orient(face, other->normal);
        }
    Solid cutter = cutter_of(adopted, count, false);
    if (cutter.facets.count == 0 && kind == BOOLEAN_DIFFERENCE) {
        mesh_append(out, shape);
        return;
    }
    Body body = settled_body(shape, false);
    body = cut_by(&body, &cutter, kind);
    body_mesh(out, &body);
}

void share_of_union(Mesh *out, const Mesh *shape, const Mesh *others, const bool *yields, int count)
{
    Body body = settled_body(shape, false);
    for (int i = 0; i < count; i++) {
        Solid other = cutter_of(&others[i], 1, false);
        int lyings = LYING_OUTSIDE | (yields[i] ? 0 : LYING_ALONG);
        body.solid = surface_clipped(&body.solid, &other, lyings);
        body.sheets = surface_clipped(&body.sheets, &other, lyings);
    }
    body_mesh(out, &body);
}
