/* Binary glTF 2.0. */
#pragma once

#include "formats/scene/scene.h"

/* Writes the scene's name with ".glb", and then any textures that are not embedded. */
Writer *glb_writer(Scene *scene);

/* Writes just the file at `path`, which is one folder down. */
Writer *glb_tile_writer(Scene *scene, const char *path);

/* A whole file, in the current arena. `textures` has the name and content of each that the mesh names. */
Bytes glb_of_mesh(const Mesh *mesh, const Texture *textures, int count);
