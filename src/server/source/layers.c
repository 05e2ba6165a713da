#include "server/source/layers.h"

#include "server/project/parts.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"
#include "server/source/source.h"

static Loading loading_of(Run *run, Grammar *grammar, const Definition *definition)
{
    Loading loading = {0};
    run_routine(run, grammar, definition->load_function, &loading);
    if (loading.table && !*loading.table)
        loading.table = NULL;
    return loading;
}

/* A draft goes by the name of the layer that it stands for, since that seeds chance. */
static void add_layer(Run *run, Grammar *grammar, const Definition *definition)
{
    Loading loading = loading_of(run, grammar, definition);
    const char *name =
        text_equal(run->settings.draft, definition->name) ? run->settings.draft_layer : definition->name;
    if (!loading.table)
        return;
    each_item (layer, run->layers)
        if (strcmp(layer->name, name) == 0)
            raise_error(ERRCODE_DUPLICATE_OBJECT, "two layers are named \"%s\"", name);
    seq_push(run->layers, (Layer){name, source_open(run, &loading), grammar, definition,
                                  grammar_routine(grammar, definition->function), definition->by_row});
}

static const char *home_of_layers(const Settings *settings)
{
    return settings->rules_project ? settings->rules_project : settings->project;
}

/* The rule set's own layer of that name comes first, unless it loads nothing and the project has one. */
static bool is_own_layer(Run *run, const char *name)
{
    each_item (layer, run->grammar->program->layers)
        if (strcmp((*layer)->name, name) == 0)
            return loading_of(run, run->grammar, *layer).table ||
                   !(text_equal(run->settings.draft_layer, name) ||
                     grammar_has_layer(home_of_layers(&run->settings), name));
    return false;
}

static Names project_layers(const Settings *settings)
{
    Names names = {0};
    for (int i = 0; i < json_length(settings->layers); i++)
        if (json_text(json_item(settings->layers, i)))
            seq_push(names, json_text(json_item(settings->layers, i)));
    if (settings->layers || settings->source)
        return names;
    Answer all = query_read(text_printf("SELECT name FROM %s ORDER BY name COLLATE \"C\"",
                                        qualified_name(settings->project, "pg3d_layers")),
                            NULL);
    return (Names){all.cells, all.rows, 0};
}

static bool is_among(const char *name, const Names *names)
{
    each_item (each, *names)
        if (strcmp(*each, name) == 0)
            return true;
    return false;
}

void run_add_layers(Run *run)
{
    const Settings *settings = &run->settings;
    Names wanted = project_layers(settings);
    each_item (name, wanted)
        if (!is_own_layer(run, *name))
            seq_push(run->grammars,
                     grammar_open(home_of_layers(settings),
                                  text_equal(settings->draft_layer, *name) ? settings->draft : *name, true,
                                  settings->may_write));

    if (settings->source) {
        Source *source = source_open(run, &(Loading){.table = settings->source});
        run_add_source(run, source->short_name, source);
    }
    each_item (grammar, run->grammars)
        each_item (layer, (*grammar)->program->layers)
            if (!settings->layers || *grammar != run->grammar || is_among((*layer)->name, &wanted))
                add_layer(run, *grammar, *layer);
    if (run->layers.count == 0)
        raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE,
                        "Name a table with source => 'table', or add a layer with pg3d_set_layer.",
                        "there is nothing to generate from");
    if (settings->boundary)
        run->boundary = COPY(
            Region,
            (&(Region){.ewkb = boundary_given(settings->project, settings->boundary), .home = run->arena}),
            1);
}
