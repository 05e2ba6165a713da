
-- Read-only calls cannot compile, so the library is compiled here.
SELECT count(pg3d_core.create_functions('pg3d_core', name, source, false)) FROM pg3d_core.library;
