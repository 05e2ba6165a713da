/*
 * A file, and each line of a sequence, is a document: objects, and the vertices that they share. Its objects
 * are sorted into families, and each family becomes a row. Work that may fail is attempted object by object.
 */
#include "formats/cityjson/reader.h"

#include <stdlib.h>

#include "analysis/objects/levels.h"
#include "analysis/objects/types.h"
#include "formats/cityjson/read_geometry.h"
#include "formats/text/spelling.h"

typedef struct Header {
    Span objects, vertices, appearance, templates, crs;
    Vec3 scale, translate;
    Span rest; /* the features of a sequence */
} Header;

typedef struct Member {
    Span id, whole, type, attributes, address, geometry, parents, children;
    CityObject object;
    struct Member *parent, *first_child, *last_child, *next;
    const char *problem;
    SEQ(const char *) lods; /* of its geometries, as far as they can be read */
    const char *lod;        /* the one that suits the reading best */
} Member;

typedef struct File {
    const CityReading *reading;
    Header header;
    Stock template_stock;
    Spans templates;
    Span line;
} File;

typedef struct Family {
    const File *file;
    SEQ(Member *) members; /* each after its parent */
    Member *at_hand;
    Assembly assembly;
    CityRow row;
    Bytes parts, problems;
} Family;

static Header read_header(const char *data, size_t size)
{
    Header header = {.scale = {1, 1, 1}, .rest = {data, data + size}};
    if (size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0)
        header.rest.at += 3;
    if (size >= 2 && memchr(data, 0, lesser((double)size, 4)) && memcmp(data, "\x1f\x8b", 2) != 0)
        refuse(FAULT_CORRUPT, "this is not UTF-8 text; save the file as UTF-8");
    const char *first = header.rest.at;
    while (first < header.rest.end && *first && strchr(" \t\r\n\x1e", *first))
        first++;
    if (first == header.rest.end || *first != '{')
        refuse(FAULT_CORRUPT, "this is not CityJSON%s",
               first == header.rest.end            ? ": it is empty"
               : *first == '<'                     ? "; convert CityGML with citygml-tools"
               : *first == '\x1f' || *first == 'P' ? "; unpack it first"
                                                   : "");
    header.rest.at = first;
    Span type, version, transform, metadata, scale, translate;
    SPAN_MEMBERS(span_take(&header.rest), "a file", {"type", &type}, {"version", &version},
                 {"transform", &transform}, {"metadata", &metadata}, {"CityObjects", &header.objects},
                 {"vertices", &header.vertices}, {"appearance", &header.appearance},
                 {"geometry-templates", &header.templates});
    if (!span_says(type, "CityJSON"))
        refuse(FAULT_CORRUPT, span_says(type, "CityJSONFeature")
                                  ? "this CityJSONSeq lacks its first line, which holds the transform"
                                  : "this is JSON, but not CityJSON");
    const char *number = span_text(version);
    if (number && *number != '1' && *number != '2')
        refuse(FAULT_CORRUPT, "this is CityJSON %.20s, and pg3d reads 1.0 to 2.0", number);
    SPAN_MEMBERS(metadata, "metadata", {"referenceSystem", &header.crs});
    SPAN_MEMBERS(transform, "transform", {"scale", &scale}, {"translate", &translate});
    if (!span_is_null(transform)) {
        header.scale = read_vector(scale, "the transform's scale");
        header.translate = read_vector(translate, "the transform's translate");
    }
    return header;
}

const char *cityjson_crs(const char *data, size_t size)
{
    return span_text(read_header(data, size).crs);
}

int epsg_code(const char *reference)
{
    const char *at = strcasestr(reference, "EPSG"), *end = at ? at + strcspn(at, ",&+") : NULL, *digits = end;
    while (digits > at && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    return digits < end && end - digits <= 6 ? (int)strtol(digits, NULL, 10) : 0;
}

/* False, with the reason, if the input is at fault. */
static bool succeeds(void (*body)(void *), void *argument, const char **problem)
{
    Failure failure;
    if (attempt(body, argument, &failure))
        return true;
    if (failure.fault == FAULT_MEMORY)
        refuse(FAULT_MEMORY, "%s", failure.message);
    *problem = text_keep(failure.message);
    return false;
}

static void describe(void *argument)
{
    Member *member = argument;
    member->object.id = span_text(member->id);
    SPAN_MEMBERS(member->whole, "an object", {"type", &member->type}, {"attributes", &member->attributes},
                 {"address", &member->address}, {"geometry", &member->geometry},
                 {"parents", &member->parents}, {"children", &member->children});
    member->object.type = span_says(member->type, "BridgeConstructionElement") ? "BridgeConstructiveElement"
                                                                               : span_text(member->type);
    if (!member->object.type)
        refuse(FAULT_CORRUPT, "it has no type");
}

typedef struct Linking {
    Dictionary by_id;
    Member *member;
} Linking;

static void link_parent(void *argument)
{
    const Linking *linking = argument;
    Member *member = linking->member;
    const char *missing = NULL;
    each_span (id, member->parents, "parents") {
        missing = span_text(id);
        if (missing && (member->parent = dictionary_get(&linking->by_id, missing)))
            return;
    }
    if (missing)
        refuse(FAULT_CORRUPT, "its parent is not there");
}

static void link_children(void *argument)
{
    const Linking *linking = argument;
    each_span (id, linking->member->children, "children") {
        Member *child = span_is_null(id) ? NULL : dictionary_get(&linking->by_id, span_text(id));
        if (child && !child->parent)
            child->parent = linking->member;
    }
}

static void link_members(Member *members, int count)
{
    Linking linking = {0};
    for (Member *member = members; member < members + count; member++)
        dictionary_set(&linking.by_id, member->object.id, member);
    for (linking.member = members; linking.member < members + count; linking.member++)
        succeeds(link_parent, &linking, &linking.member->problem);
    for (linking.member = members; linking.member < members + count; linking.member++)
        succeeds(link_children, &linking, &linking.member->problem);
    for (Member *member = members; member < members + count; member++) {
        int depth = 1;
        for (const Member *outer = member->parent; outer && depth <= MAX_OBJECT_DEPTH; outer = outer->parent)
            depth++;
        if (depth > MAX_OBJECT_DEPTH)
            member->parent = NULL, member->problem = "its parents form a ring, or nest too deeply";
        Member *parent = member->parent;
        if (parent) {
            *(parent->last_child ? &parent->last_child->next : &parent->first_child) = member;
            parent->last_child = member;
            member->object.parent = &parent->object;
        }
    }
}

static void choose_lod(void *argument)
{
    const Family *family = argument;
    Member *member = family->at_hand;
    each_span (geometry, member->geometry, "geometry") {
        const char *lod = geometry_lod(&family->assembly, geometry);
        seq_push(member->lods, lod);
        if (lod_suits_better(lod, member->lod, family->file->reading->lod))
            member->lod = lod;
    }
}

static bool gives_way(const Member *member)
{
    for (const Member *child = member->first_child; child; child = child->next)
        if (lod_gives_way(member->lod, child->lod, child->object.type))
            return true;
    return false;
}

static void read_faces(void *argument)
{
    Family *family = argument;
    const Member *member = family->at_hand;
    bool all = text_equal(family->file->reading->lod, "all");
    int number = 0;
    each_span (geometry, member->geometry, "geometry") {
        CityObject object = member->object;
        object.lod = number < member->lods.count ? member->lods.items[number++]
                                                 : geometry_lod(&family->assembly, geometry);
        if (!all && object.lod && (!text_equal(object.lod, member->lod) || gives_way(member)))
            continue;
        geometry_read(&family->assembly, geometry, COPY(CityObject, &object, 1));
        if (lod_compare(object.lod, family->row.lod) > 0)
            family->row.lod = object.lod;
    }
}

/* An address is kept among them. */
static const char *attributes_json(const Member *member)
{
    Bytes json = {0};
    span_inside(member->attributes, '{', "attributes");
    if (!span_is_null(member->attributes))
        put_span(&json, member->attributes);
    if (!span_is_null(member->address)) {
        json.size = json.size > 2 ? json.size - 1 : 0;
        bytes_puts(&json, json.size ? ",\"address\":" : "{\"address\":");
        put_span(&json, member->address);
        bytes_u8(&json, '}');
    }
    return json.size ? bytes_text(&json) : "{}";
}

static void read_attributes(void *argument)
{
    Family *family = argument;
    Member *member = family->at_hand;
    const char *json = attributes_json(member);
    if (!member->parent) {
        family->row.attributes = json;
        return;
    }
    member->object.facts = read_facts((Span){json, json + strlen(json)}, (const char *const[]){NULL});
    Bytes parents = {0};
    if (span_is(member->parents, '['))
        put_span(&parents, member->parents);
    else
        bytes_printf(&parents, "[%s]", json_quoted(member->parent->object.id));
    const char *pieces[] = {",",
                            json_quoted(member->object.id),
                            ":{\"type\":",
                            json_quoted(member->object.type),
                            ",\"parents\":",
                            bytes_text(&parents),
                            ",\"attributes\":",
                            json,
                            "}"};
    for (int i = 0; i < COUNT_OF(pieces); i++)
        bytes_puts(&family->parts, pieces[i]);
}

static void note(Family *family, const Member *member, const char *problem)
{
    enum { ENOUGH = 2000 };
    if (problem && family->problems.size < ENOUGH)
        bytes_printf(&family->problems, "%s%s%s%s", family->problems.size ? "; " : "",
                     member->parent ? member->object.id : "", member->parent ? ": " : "", problem);
}

static const char *as_object(Bytes *members)
{
    if (members->size == 0)
        return NULL;
    members->data[0] = '{';
    bytes_u8(members, '}');
    return bytes_text(members);
}

static void read_family(const File *file, const Stock *stock, Member *root, const char *problem)
{
    Family family = {file,
                     .assembly = {stock, &file->template_stock, &file->templates, file->reading->folder},
                     .row = {root->object.id, root->object.type}};
    note(&family, root, problem);
    seq_push(family.members, root);
    for (int i = 0; i < family.members.count; i++) {
        Member *member = family.at_hand = family.members.items[i];
        for (Member *child = member->first_child; child; child = child->next)
            seq_push(family.members, child);
        note(&family, member, member->problem);
        if (!succeeds(read_attributes, &family, &problem))
            note(&family, member, text_printf("its attributes were left out: %s", problem));
        succeeds(choose_lod, &family, &problem); /* read_faces() meets the same fault */
    }
    Assembly *assembly = &family.assembly;
    for (int i = 0; stock && i < family.members.count; i++) {
        family.at_hand = family.members.items[i];
        int before = assembly->mesh.count;
        assembly->collapsed = 0, assembly->unknown = NULL;
        if (!succeeds(read_faces, &family, &problem)) {
            assembly->mesh.count = before;
            note(&family, family.at_hand, text_printf("its geometry was left out: %s", problem));
        } else if (assembly->collapsed) {
            note(&family, family.at_hand,
                 text_printf("%d ring%s with too few points left out", assembly->collapsed,
                             assembly->collapsed == 1 ? "" : "s"));
        }
        if (assembly->unknown)
            note(&family, family.at_hand,
                 text_printf("\"%s\" is no type of surface, and was left out", assembly->unknown));
    }
    family.row.mesh = assembly->mesh;
    family.row.parts = as_object(&family.parts);
    family.row.images = as_object(&assembly->images);
    family.row.problem = family.problems.size ? bytes_text(&family.problems) : NULL;
    file->reading->visit(&family.row, file->reading->data);
}

typedef struct Document {
    const File *file;
    Span objects, vertices, appearance;
    SEQ(Member) members;
    Stock stock;
    bool is_header;
} Document;

static void list_members(Document *document)
{
    each_member (id, whole, document->objects, "CityObjects")
        seq_push(document->members, (Member){id, whole, .object.imported = true});
}

static void read_stock(void *argument)
{
    Document *document = argument;
    const Header *header = &document->file->header;
    document->stock = stock_read(document->vertices, document->appearance, header->scale, header->translate);
}

/* With a `problem`, it has no vertices. */
static void read_document(Document *document, const char *problem)
{
    if (document->members.count == 0)
        return;
    each_item (member, document->members) {
        succeeds(describe, member, &member->problem);
        if (!member->object.id || !*member->object.id)
            member->object.id = "unnamed";
    }
    link_members(document->members.items, document->members.count);
    each_item (member, document->members) {
        ArenaMark mark = arena_mark(current_arena);
        poll_host();
        if (!member->parent)
            read_family(document->file, problem ? NULL : &document->stock, member, problem);
        arena_release(current_arena, mark);
    }
}

static void open_feature(void *argument)
{
    Document *document = argument;
    Span line = document->file->line, type;
    SPAN_MEMBERS(span_take(&line), "a line", {"type", &type}, {"CityObjects", &document->objects},
                 {"vertices", &document->vertices}, {"appearance", &document->appearance});
    document->is_header = span_says(type, "CityJSON");
    if (!span_says(type, "CityJSONFeature") || span_take(&line).at)
        refuse(FAULT_CORRUPT, "it is not one CityJSONFeature");
    list_members(document);
}

static void read_line(const File *file)
{
    Document document = {file};
    const char *problem = NULL;
    if (succeeds(open_feature, &document, &problem)) {
        bool whole = succeeds(read_stock, &document, &problem);
        read_document(&document, whole ? NULL : text_printf("its geometry was left out: %s", problem));
        return;
    }
    if (document.is_header)
        refuse(FAULT_CORRUPT, "a second file begins within this one; import each by itself");
    char *start = text_copy(file->line.at, (size_t)lesser((double)(file->line.end - file->line.at), 120));
    for (char *at = start; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    CityRow row = {"unreadable",
                   .problem = text_printf("a line was left out: %s. It begins: %s", problem, start)};
    file->reading->visit(&row, file->reading->data);
}

void cityjson_read(const char *data, size_t size, const CityReading *reading)
{
    if (reading->lod && !is_lod(reading->lod) && strcmp(reading->lod, "all") != 0)
        refuse(FAULT_VALUE, "lod must be 'all', '0' to '3', or '0.0' to '3.3', not '%s'", reading->lod);
    File file = {reading, read_header(data, size)};
    Header *header = &file.header;
    Document document = {&file, header->objects, header->vertices, header->appearance};
    read_stock(&document);
    Span templates, vertices;
    SPAN_MEMBERS(header->templates, "geometry-templates", {"templates", &templates},
                 {"vertices-templates", &vertices});
    file.template_stock = document.stock;
    Stock own = stock_read(vertices, (Span){0}, (Vec3){1, 1, 1}, (Vec3){0});
    file.template_stock.vertices = own.vertices;
    each_span (template, templates, "templates")
        seq_push(file.templates, template);
    list_members(&document);
    read_document(&document, NULL);

    for (const char *at = header->rest.at, *end = header->rest.end, *feed = data; at < end;) {
        if (*at == '\x1e' || *at == '\x1a' || *at == ' ' || *at == '\t' || *at == '\r' || *at == '\n') {
            at++;
            continue;
        }
        if (at > feed && !(feed = memchr(at, '\n', end - at)))
            feed = end;
        const char *stop = memchr(at, '\r', feed - at);
        file.line = (Span){at, stop ? stop : feed};
        at = file.line.end;
        ArenaMark mark = arena_mark(current_arena);
        poll_host();
        read_line(&file);
        arena_release(current_arena, mark);
    }
}
