/* The formats besides glTF and 3D Tiles. Each writes its main file, named after the scene, first. */
#pragma once

#include "formats/scene/scene.h"

Writer *collada_writer(Scene *scene);
Writer *obj_writer(Scene *scene);
Writer *x3d_writer(Scene *scene);
