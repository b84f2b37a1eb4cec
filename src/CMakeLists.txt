set(json nlohmann_json::nlohmann_json)

weir_module(base LIBRARIES PkgConfig::xxhash PkgConfig::yaml utf8cpp ${json})
weir_module(dialect USES base LIBRARIES ${PG_QUERY} ${json})
weir_module(lang USES dialect)
weir_module(sql USES base LIBRARIES ${json})
weir_module(project USES lang)
# toml++ as headers only, since each shared library makes `weir` slower to start.
target_include_directories(weir_project SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
set_property(SOURCE project/toml.cc PROPERTY COMPILE_DEFINITIONS TOML_MAX_NESTED_VALUES=16)
weir_module(plan USES project sql)
weir_module(protocol USES dialect LIBRARIES cereal::cereal)
weir_module(store USES base LIBRARIES SQLite::SQLite3)
weir_module(run USES plan store protocol LIBRARIES cereal::cereal ${json})
weir_module(worker USES lang sql protocol LIBRARIES duckdb ${json} Threads::Threads utf8cpp
  CURL::libcurl OpenSSL::Crypto EXPAT::EXPAT PkgConfig::xlsxwriter PkgConfig::zip ZLIB::ZLIB
  PkgConfig::pq PkgConfig::mariadb PkgConfig::odbc SQLite::SQLite3 PkgConfig::seccomp)
weir_module(analysis USES lang sql)
weir_module(lineage USES lang sql LIBRARIES ${json})
weir_module(editing USES project store LIBRARIES ${json} utf8cpp)
weir_module(workspace USES store LIBRARIES PkgConfig::archive PkgConfig::sodium ${CCTZ} ${json}
  utf8cpp)
weir_module(app USES run analysis lineage editing workspace
  LIBRARIES cereal::cereal CURL::libcurl ${json})
weir_module(lsp USES app LIBRARIES ${json} utf8cpp)
weir_module(cli USES lsp LIBRARIES CLI11::CLI11 ${json})
weir_module(server USES cli LIBRARIES PkgConfig::httplib OpenSSL::SSL ${json} Threads::Threads)

# These files have like parts under like names, so they cannot share a batch.
set_target_properties(weir_lang weir_analysis PROPERTIES UNITY_BUILD OFF)
file(GLOB drivers CONFIGURE_DEPENDS worker/drivers/*.cc)
set_source_files_properties(${drivers} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

weir_embed(weir_server ApiFiles ${PROJECT_SOURCE_DIR}/api)
weir_embed(weir_project BuiltInTemplates ${PROJECT_SOURCE_DIR}/templates)
weir_bundle_runner(${CMAKE_CURRENT_BINARY_DIR}/runner.mjs)
weir_embed(weir_project Runners ${PROJECT_SOURCE_DIR}/runners
  EXCEPT ^javascript/ GENERATED ${CMAKE_CURRENT_BINARY_DIR}/runner.mjs)
weir_embed(weir_project ExampleProject ${PROJECT_SOURCE_DIR}/examples/shop)

file(GLOB messages CONFIGURE_DEPENDS protocol/*.h dialect/endpoint.h)
weir_fingerprint(layout ${messages})
target_compile_definitions(weir_protocol PRIVATE WEIR_PROTOCOL_LAYOUT=0x${layout}U)
# Results are keyed by all the code that has a hand in computing them.
weir_engine_name(weir_run base dialect lang sql project plan protocol run worker)
target_compile_definitions(weir_app PUBLIC WEIR_VERSION="${PROJECT_VERSION}")

add_executable(weir cli/main.cc)
add_executable(weir-worker worker/main.cc)
# Loading and planning many small nodes is mostly allocation. A sanitizer has its own allocator.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  foreach(program weir weir-worker)
    target_link_libraries(${program} PRIVATE -Wl,--no-as-needed PkgConfig::jemalloc)
  endforeach()
endif()
# It loads none of the libraries that only the team server's use cases need.
target_link_libraries(weir PRIVATE -Wl,--as-needed weir_cli)
target_link_libraries(weir-worker PRIVATE weir_worker)
add_executable(weir-server server/main.cc)
target_link_libraries(weir-server PRIVATE weir_server fmt::fmt)
add_custom_target(programs DEPENDS weir weir-worker weir-server)
