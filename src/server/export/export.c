#include "formats/glb.h"
#include "formats/spelling.h"
#include "server/export/rows.h"
#include "server/mesh_type.h"
#include "server/parts.h"
#include "server/query.h"

static const char *project;

static Bytes load(Scene *scene, Asset asset, const char **name)
{
    return part_content(project, asset == ASSET_MODEL ? MEANS_MODEL : MEANS_TEXTURE, *name);
}

static void visit(TupleTableSlot *row, void *data)
{
    Writer *writer = data;
    int srid = 0;
    Mesh mesh = mesh_of_datum(row->tts_values[0], &srid);
    writer->mesh(writer, &mesh);
    arena_reset(current_arena);
}

SQL_FUNCTION(pg3d_export)
{
    project = required_text_argument(fcinfo, 0, "project");
    const char *generation = required_text_argument(fcinfo, 1, "generation");
    query_read("SELECT pg3d.require_generation($1, $2)", project, generation);
    Answer centre = query_read(text_printf("SELECT round((min((bounds[1])[0]) + max((bounds[0])[0])) / 2), "
                                           "round((min((bounds[1])[1]) + max((bounds[0])[1])) / 2) FROM %s",
                                           qualified_name(project, text_printf("%s_features", generation))),
                               NULL);
    Scene scene = {.arena = current_arena,
                   .output = rows_begin(fcinfo),
                   .name = safe_name(generation),
                   .load = load,
                   .embed = true};
    if (answer_at(centre, 0, 0))
        scene.origin =
            (Vec3){strtod(answer_at(centre, 0, 0), NULL), strtod(answer_at(centre, 0, 1), NULL), 0};
    Writer *writer = glb_writer(&scene);
    const char *sql = text_printf("SELECT mesh FROM %s WHERE leaf ORDER BY id",
                                  qualified_name(project, text_printf("%s_shapes", generation)));
    arena_switch(arena_child(current_arena));
    query_stream(sql, visit, writer);
    writer->finish(writer);
    rows_finish(scene.output);
    return 0;
}
