"""Where documents come from: files, folders, archives and memory, as bytes in UTF-8."""
