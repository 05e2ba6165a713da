
-- Read-only calls cannot compile, so the library is compiled here.
SELECT count(pg3d.create_functions('pg3d', name, source, false)) FROM pg3d.library;
