/* Binary glTF. */
#include "harness/fuzz.h"

#include "formats/gltf/model.h"
#include "modelling/faces/primitive.h"

void fuzz(const char *data, size_t size)
{
    Model model = model_read(data, size, "m");
    Bounds bounds = mesh_bounds(&model.mesh);
    REQUIRE(lesser(bounds.low.x, lesser(bounds.low.y, bounds.low.z)) > -EPSILON);
    REQUIRE(greater(bounds.high.x, greater(bounds.high.y, bounds.high.z)) < 1 + EPSILON);
    each_item (image, model.images)
        REQUIRE(image->data >= data && image->data + image->size <= data + size);

    Mesh instance = {0}, placed = {0};
    Scope box = box_on_face(model.mesh.faces, (Vec3){1, 2, 3});
    add_instance(&instance, model.mesh.faces, &box, "m");
    model_place(&placed, &model, instance.faces);
    use_mesh(&placed);
}
