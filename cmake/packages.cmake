# The worker finds its own DuckDB by a relative path, so an installed tree can be moved.
set_target_properties(weir-worker PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/weir")
install(TARGETS weir weir-worker weir-server RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/build/share/weir/web DESTINATION share/weir)
install(FILES ${WEIR_DUCKDB_DIR}/libduckdb.so DESTINATION lib/weir)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/weir)
install(FILES ${WEIR_DUCKDB_DIR}/LICENSE DESTINATION share/doc/weir/licences RENAME duckdb OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/weir)
install(FILES packaging/completions/weir.bash DESTINATION share/bash-completion/completions RENAME weir)
install(FILES packaging/completions/weir.zsh DESTINATION share/zsh/vendor-completions RENAME _weir)
install(FILES packaging/completions/weir.fish DESTINATION share/fish/vendor_completions.d)
install(FILES packaging/weir.service DESTINATION lib/systemd/system)

# Of the libraries that are compiled in; Debian keeps each one's notices in one file.
install(FILES packaging/NOTICES.md DESTINATION share/doc/weir)
foreach(package libcereal-dev libcli11-dev libpg-query-dev libtomlplusplus-dev libutfcpp-dev
                nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION share/doc/weir/licences
          RENAME ${package} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Weir authors")
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, git, tdsodbc")
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
