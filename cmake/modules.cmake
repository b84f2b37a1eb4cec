# weir_module(FOLDER [USES folder...] [LIBRARIES library...]) builds src/FOLDER, with the
# folders in it that are not modules yet, as weir_FOLDER. A module sees only its own headers and
# those of the modules that it uses, so a wrong dependency does not compile.
function(weir_module folder)
  cmake_parse_arguments(arg "" "" "USES;LIBRARIES" ${ARGN})
  string(REPLACE "/" "_" target weir_${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cc)
  get_property(taken GLOBAL PROPERTY WEIR_SOURCES)
  list(REMOVE_ITEM sources ${taken} "")
  set_property(GLOBAL APPEND PROPERTY WEIR_SOURCES ${sources})
  add_library(${target} STATIC ${sources})
  target_precompile_headers(${target} REUSE_FROM weir_common_headers)

  set(headers ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${headers}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${folder} ${headers}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${headers})

  list(TRANSFORM arg_USES REPLACE "/" "_")
  list(TRANSFORM arg_USES PREPEND weir_)
  target_link_libraries(${target} PUBLIC ${arg_USES} PRIVATE fmt::fmt ${arg_LIBRARIES})
endfunction()

# weir_embed(TARGET FUNCTION FOLDER [EXCEPT regex] [GENERATED file...]) builds the files of FOLDER,
# and any that were generated while configuring, into TARGET; see base/embedded.h.
function(weir_embed target function folder)
  cmake_parse_arguments(arg "" "EXCEPT" "GENERATED" ${ARGN})
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
  list(FILTER paths EXCLUDE REGEX "^(\\.weir|weir-data|outputs|exports|published)/")
  if(arg_EXCEPT)
    list(FILTER paths EXCLUDE REGEX ${arg_EXCEPT})
  endif()
  set(entries "")
  foreach(path IN LISTS paths)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${path})
    file(READ ${folder}/${path} text)
    string(APPEND entries "{\"${path}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  foreach(file IN LISTS arg_GENERATED)
    cmake_path(GET file FILENAME path)
    file(READ ${file} text)
    string(APPEND entries "{\"${path}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${function}.cc @ONLY CONTENT [[
#include "base/embedded.h"
std::span<const weir::EmbeddedFile> weir::@function@() {
  static constexpr EmbeddedFile kFiles[] = {@entries@};
  return kFiles;
}
]])
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cc)
endfunction()

# weir_bundle_runner(FILE) writes runners/javascript and its libraries, from web/node_modules, to FILE.
function(weir_bundle_runner file)
  set(web ${PROJECT_SOURCE_DIR}/web)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runners/javascript/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${sources} ${web}/bundle-runner.js ${web}/package-lock.json)
  execute_process(COMMAND node ${web}/bundle-runner.js ${file} RESULT_VARIABLE failure)
  if(failure)
    message(FATAL_ERROR "Cannot bundle the JavaScript runner. ./dev build installs what it needs.")
  endif()
endfunction()

# weir_fingerprint(VARIABLE FILE...) sets VARIABLE to 16 hexadecimal digits that change with the files.
function(weir_fingerprint variable)
  set(digests "")
  foreach(file IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(SHA1 ${file} digest)
    string(APPEND digests ${digest})
  endforeach()
  string(SHA1 digest ${digests})
  string(SUBSTRING ${digest} 0 16 digest)
  set(${variable} ${digest} PARENT_SCOPE)
endfunction()

# weir_engine_name(TARGET MODULE...) builds EngineName() into TARGET; see exec/engine_name.h.
function(weir_engine_name target)
  list(TRANSFORM ARGN REPLACE "^(.+)$" "${PROJECT_SOURCE_DIR}/src/\\1/*" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(script ${PROJECT_SOURCE_DIR}/cmake/engine_name.cmake)
  add_custom_command(OUTPUT engine_name.cc DEPENDS ${sources} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DSOURCES=${sources}" -DDUCKDB=${WEIR_DUCKDB_FINGERPRINT}
            -DOUTPUT=engine_name.cc -P ${script}
    COMMENT "Naming the engine after its sources")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/engine_name.cc)
endfunction()
