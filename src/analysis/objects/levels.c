#include "analysis/objects/levels.h"

#include "base/dictionary.h"

int lod_compare(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

static bool is_within(const char *lod, const char *wanted)
{
    return !wanted || !lod || strncmp(lod, wanted, strlen(wanted)) <= 0;
}

bool lod_suits_better(const char *lod, const char *best, const char *wanted)
{
    bool fits = is_within(lod, wanted);
    return !best || (fits != is_within(best, wanted) ? fits : fits == (lod_compare(lod, best) > 0));
}

bool lod_gives_way(const char *lod, const char *inner_lod, const char *inner_type)
{
    return lod && *lod == '0' && inner_lod && *inner_lod > '0' && inner_type && strstr(inner_type, "Part");
}

static const char *name_of(const CityObject *object)
{
    return object_is_own(object) ? "" : object->id;
}

void keep_lod(Mesh *out, const Mesh *mesh, const char *wanted)
{
    Dictionary chosen = {0}, replaced = {0};
    each_face (face, mesh) {
        const CityObject *object = face_meaning(face).object;
        if (object && object->lod &&
            lod_suits_better(object->lod, dictionary_get(&chosen, name_of(object)), wanted))
            dictionary_set(&chosen, name_of(object), (void *)object->lod);
    }
    each_face (face, mesh) {
        const CityObject *object = face_meaning(face).object;
        if (!object_is_own(object) && lod_gives_way(dictionary_get(&chosen, name_of(object->parent)),
                                                    dictionary_get(&chosen, object->id), object->type))
            dictionary_set(&replaced, name_of(object->parent), (void *)object);
    }
    each_face (face, mesh) {
        const CityObject *object = face_meaning(face).object;
        if (!object || !object->lod ||
            (text_equal(object->lod, dictionary_get(&chosen, name_of(object))) &&
             !dictionary_get(&replaced, name_of(object))))
            mesh_add(out, face);
    }
}
