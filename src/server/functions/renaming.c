/* Finds the name of a project's part in rules and in meshes, and puts another in its place. */
#include "server/project/compile.h"

#include "utils/datum.h"

#include "server/pg/mesh_type.h"
#include "server/pg/query.h"
#include "server/source/source.h"

typedef SEQ(const char *) Spots;

typedef struct Renaming {
    const char *project, *name, *new_name;
    Meaning meaning;
    const Program *program;
    const char **spelt; /* for each byte of the text: the new name, if the old one's token starts there */
    SEQ(const Definition *) followed;
} Renaming;

static const char *new_name_for(const Renaming *renaming, const char *text)
{
    if (strcmp(text, renaming->name) == 0)
        return renaming->new_name;
    Oid table =
        renaming->meaning == MEANS_TABLE ? relation_find(renaming->name, renaming->project) : InvalidOid;
    return !table                                            ? NULL
           : relation_find(text, renaming->project) == table ? renaming->new_name
           : relation_find(text, NULL) == table ? qualified_name(renaming->project, renaming->new_name)
                                                : NULL;
}

/* Marks the literals that a term can have as its value. */
static void find_literals(Renaming *renaming, const Term *term)
{
    if (!term)
        return;
    if (term->type == TERM_LITERAL && term->text && term->at.file == renaming->program->files.items[0])
        renaming->spelt[term->at.offset] = new_name_for(renaming, term->text);
    if (term->type == TERM_IF || term->type == TERM_CAST)
        for (int i = term->type == TERM_IF; i < term->operands.count; i++)
            find_literals(renaming, term->operands.items[i]);
    if (term->type != TERM_ATTRIBUTE || !term->definition)
        return;
    each_item (known, renaming->followed)
        if (*known == term->definition)
            return;
    seq_push(renaming->followed, term->definition);
    find_literals(renaming, term->definition->value);
}

static bool is_letter(char c)
{
    return c == '_' || IS_HIGHBIT_SET(c) || isalnum((unsigned char)c);
}

static void put_text(Bytes *out, const char *text)
{
    bytes_puts(out, "'");
    for (; *text; text++)
        bytes_put(out, *text == '\'' ? "''" : text, 1 + (*text == '\''));
    bytes_puts(out, "'");
}

/* Replaces the token at `text`, which is 'name' or @t_name, and returns its end. */
static const char *replace_token(Bytes *out, const char *text, const Renaming *renaming, const char *name)
{
    if (*text == '\'') {
        put_text(out, name);
        while (*text == '\'' && strchr(text + 1, '\''))
            text = strchr(text + 1, '\'') + 1;
        return text;
    }
    bool word = true;
    for (const char *c = name; *c; c++)
        word &= is_letter(*c);
    if (word)
        bytes_printf(out, "%.3s%s", text, name);
    else if (renaming->meaning != MEANS_BOUNDARY)
        put_text(out, name);
    else
        raise_with_hint(ERRCODE_INVALID_NAME, "Use only letters, digits and underscores.",
                        "rules use this boundary, and could not name it as @b_%s", name);
    return text + strnlen(text, strlen("@t_") + strlen(renaming->name));
}

static Meaning meaning_of(const char *kind)
{
    return text_equal(kind, "texture")    ? MEANS_TEXTURE
           : text_equal(kind, "model")    ? MEANS_MODEL
           : text_equal(kind, "boundary") ? MEANS_BOUNDARY
                                          : MEANS_TABLE;
}

/* (project, source, layer, kind, name, new name): the text with that name, or NULL if it lacks the old one */
SQL_FUNCTION(pg3d_renamed_in_rules)
{
    const char *project = text_of_datum(PG_GETARG_DATUM(0));
    const Program *program = compile_draft(project, text_of_datum(PG_GETARG_DATUM(1)), PG_GETARG_BOOL(2));
    const char *text = program->files.count ? program->files.items[0]->text : "";
    Renaming renaming = {project,
                         text_of_datum(PG_GETARG_DATUM(4)),
                         text_of_datum(PG_GETARG_DATUM(5)),
                         meaning_of(text_of_datum(PG_GETARG_DATUM(3))),
                         program,
                         NEW_ZEROED(const char *, strlen(text) + 1)};
    each_item (term, program->references[renaming.meaning])
        find_literals(&renaming, *term);
    each_item (layer, program->layers)
        if (renaming.meaning == MEANS_TABLE && (*layer)->value && (*layer)->value->operands.count)
            find_literals(&renaming, (*layer)->value->operands.items[0]);
    Bytes out = {0};
    bool found = false;
    for (const char *at = text; *at;) {
        const char *name = *at == '\'' || *at == '@' ? renaming.spelt[at - text] : NULL;
        found |= name != NULL;
        if (name)
            at = replace_token(&out, at, &renaming, name);
        else
            bytes_put(&out, at++, 1);
    }
    if (!found)
        PG_RETURN_NULL();
    PG_RETURN_TEXT_P(cstring_to_text(bytes_text(&out)));
}

static void add_spot(Spots *spots, const char *text, const char *name)
{
    if (text_equal(text, name) && (spots->count == 0 || text != spots->items[spots->count - 1]))
        seq_push(*spots, text);
}

static int by_address(const void *a, const void *b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    return (first > second) - (first < second);
}

/* (mesh, kind, name, new name): likewise. An unpacked mesh's names point into its bytes, so only they change.
 */
SQL_FUNCTION(pg3d_renamed_in_mesh)
{
    const struct varlena *packed = PG_DETOAST_DATUM_PACKED(PG_GETARG_DATUM(0));
    const char *from = VARDATA_ANY(packed), *end = from + VARSIZE_ANY_EXHDR(packed);
    const char *name = text_of_datum(PG_GETARG_DATUM(2)), *new_name = text_of_datum(PG_GETARG_DATUM(3));
    if (!memmem(from, end - from, name, strlen(name) + 1))
        PG_RETURN_NULL();
    bool model = meaning_of(text_of_datum(PG_GETARG_DATUM(1))) == MEANS_MODEL;
    int srid = 0;
    Mesh mesh = mesh_unpack(from, end - from, &srid);
    Spots spots = {0};
    each_face (face, &mesh) {
        add_spot(&spots, model ? face->model : face->look->texture, name);
        for (MapKind kind = 0; !model && kind < MAP_KINDS; kind++)
            add_spot(&spots, face->look->maps[kind], name);
    }
    if (spots.count == 0)
        PG_RETURN_NULL();
    qsort(spots.items, spots.count, sizeof(const char *), by_address);
    Bytes out = varlena_begin();
    each_item (spot, spots)
        if (*spot >= from) {
            bytes_put(&out, from, *spot - from);
            bytes_puts(&out, new_name);
            from = *spot + strlen(name);
        }
    bytes_put(&out, from, end - from);
    return datumCopy(varlena_finish(&out), false, -1);
}
