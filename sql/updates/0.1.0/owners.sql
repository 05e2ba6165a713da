CREATE SCHEMA pg3d_bodies;
