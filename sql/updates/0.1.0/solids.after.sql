
CREATE CAST (geometry AS pg3d_mesh) WITH FUNCTION pg3d_mesh(geometry);
