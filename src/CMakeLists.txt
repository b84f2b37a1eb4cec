set(json nlohmann_json::nlohmann_json)

file(CONFIGURE OUTPUT nothing.cc CONTENT "")
add_library(weir_common_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/nothing.cc)
target_precompile_headers(weir_common_headers PRIVATE ${PROJECT_SOURCE_DIR}/cmake/common_headers.h)
target_link_libraries(weir_common_headers PRIVATE fmt::fmt ${json})

weir_module(base LIBRARIES PkgConfig::xxhash PkgConfig::yaml SQLite::SQLite3 utf8cpp ${json})
weir_module(sql USES base LIBRARIES ${PG_QUERY} ${json})
weir_module(lang USES sql)
weir_module(graph USES lang LIBRARIES ${CCTZ})
weir_module(load/yaml USES graph)
weir_module(load/extract USES graph)
weir_module(load/folder USES graph)
weir_module(load USES load/yaml load/extract load/folder)
weir_module(store USES base)
weir_module(plan USES graph store)
weir_module(protocol USES sql LIBRARIES cereal::cereal ${json})
weir_module(exec USES plan protocol LIBRARIES cereal::cereal ${json})
weir_module(worker USES lang protocol LIBRARIES duckdb cereal::cereal PkgConfig::xxhash ${json} Threads::Threads utf8cpp
  CURL::libcurl OpenSSL::Crypto EXPAT::EXPAT PkgConfig::xlsxwriter PkgConfig::zip PkgConfig::olecf ZLIB::ZLIB
  PkgConfig::pq PkgConfig::mariadb PkgConfig::odbc SQLite::SQLite3 PkgConfig::seccomp)
weir_module(ide USES lang LIBRARIES ${json})
weir_module(commands USES load exec ide LIBRARIES cereal::cereal ${json})
weir_module(editor USES commands LIBRARIES cereal::cereal ${json} utf8cpp)
weir_module(team USES editor LIBRARIES cereal::cereal CURL::libcurl PkgConfig::archive
  PkgConfig::sodium ${CCTZ} ${json} utf8cpp)
weir_module(http USES team LIBRARIES PkgConfig::httplib OpenSSL::SSL ${json} Threads::Threads)
weir_module(cli USES commands LIBRARIES CLI11::CLI11 ${json})
weir_module(lsp USES editor LIBRARIES ${json} utf8cpp)

# These mostly wait for a worker, a disk or a person, and -O1 compiles them a third sooner.
foreach(module ide commands editor team lsp cli http)
  target_compile_options(weir_${module} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

# toml++ as headers only, since each shared library makes `weir` slower to start.
target_include_directories(weir_load_extract SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(weir_load_extract PRIVATE TOML_MAX_NESTED_VALUES=16)

weir_embed(weir_http ApiFiles ${PROJECT_SOURCE_DIR}/api)
weir_embed(weir_graph BuiltInTemplates ${PROJECT_SOURCE_DIR}/templates)
weir_bundle_runner(${CMAKE_CURRENT_BINARY_DIR}/runner.mjs)
weir_embed(weir_exec Runners ${PROJECT_SOURCE_DIR}/runners
  EXCEPT ^javascript/ GENERATED ${CMAKE_CURRENT_BINARY_DIR}/runner.mjs)
weir_embed(weir_commands ExampleProject ${PROJECT_SOURCE_DIR}/examples/shop)

file(GLOB messages CONFIGURE_DEPENDS protocol/*.h base/effort.h base/rows.h base/table_mode.h
  sql/endpoint.h sql/row_filter.h)
weir_fingerprint(layout ${messages})
target_compile_definitions(weir_protocol PRIVATE WEIR_PROTOCOL_LAYOUT=0x${layout}U)
# Results are keyed by all the code that has a hand in computing them.
weir_engine_name(weir_exec base sql lang graph load plan protocol exec worker)
target_compile_definitions(weir_commands PUBLIC WEIR_VERSION="${PROJECT_VERSION}")

add_executable(weir programs/weir.cc)
add_executable(weir-worker programs/weir_worker.cc)
# Loading and planning many small nodes is mostly allocation. A sanitizer has its own allocator.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  foreach(program weir weir-worker)
    target_link_libraries(${program} PRIVATE -Wl,--no-as-needed PkgConfig::jemalloc)
  endforeach()
endif()
target_link_libraries(weir PRIVATE -Wl,--as-needed weir_cli weir_lsp)
target_link_libraries(weir-worker PRIVATE weir_worker)
add_executable(weir-server programs/weir_server.cc)
target_link_libraries(weir-server PRIVATE weir_cli weir_lsp weir_http fmt::fmt)
add_custom_target(programs DEPENDS weir weir-worker weir-server)
