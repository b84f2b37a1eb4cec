# Writes OUTPUT, which defines EngineName() as a digest of the files SOURCES, and DUCKDB.
set(digests "")
foreach(file IN LISTS SOURCES)
  file(SHA1 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA1 digest ${digests})
string(SUBSTRING ${digest} 0 16 digest)
file(WRITE ${OUTPUT} "#include \"exec/engine_name.h\"
std::string_view weir::exec::EngineName() { return \"${digest}+${DUCKDB}\"; }
")
