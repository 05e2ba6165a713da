ALTER TYPE pg3d_core.features_row ADD ATTRIBUTE pg3d_links bytea;
