find_package(GTest REQUIRED)
find_package(Python3 3.11 REQUIRED)
include(GoogleTest)
# A version manager's shim would add a tenth of a second to each test.
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import sys; print(sys.executable)"
  OUTPUT_VARIABLE python OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# Optimising the tests' own code takes far longer than running it.
add_compile_options(-O0)

add_library(fuzz_targets STATIC fuzz/targets.cc)
target_link_libraries(fuzz_targets PRIVATE weir_ide weir_worker weir_team duckdb
  PkgConfig::zip)
add_executable(fuzz EXCLUDE_FROM_ALL fuzz/main.cc)
target_link_libraries(fuzz PRIVATE fuzz_targets -fsanitize=fuzzer)

file(GLOB unit_sources CONFIGURE_DEPENDS */*_test.cc worker/drivers/*_test.cc)
add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE fuzz_targets weir_team weir_worker duckdb
  GTest::gmock_main)
set_property(SOURCE fuzz/fuzz_test.cc PROPERTY COMPILE_DEFINITIONS
  WEIR_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/inputs")
add_dependencies(unit-tests weir-worker)
gtest_discover_tests(unit-tests TEST_PREFIX "unit/" DISCOVERY_MODE PRE_TEST)

add_library(clock MODULE support/clock.cc)
add_library(fault MODULE support/fault.cc)
add_library(no_landlock MODULE support/no_landlock.cc)
target_link_libraries(no_landlock PRIVATE PkgConfig::seccomp)
# These are also preloaded into programs that were built without a sanitizer.
foreach(library clock fault no_landlock)
  target_compile_options(${library} PRIVATE -fno-sanitize=all)
  target_link_options(${library} PRIVATE -fno-sanitize=all)
endforeach()

function(python_test name)
  add_test(NAME "${name}" COMMAND ${python} ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties("${name}" PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "OK \\(skipped"
    ENVIRONMENT "WEIR_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endfunction()

# Each text case and each test method is a test of its own, so that they run in parallel.
file(GLOB case_files CONFIGURE_DEPENDS */*.txt)
file(GLOB python_files CONFIGURE_DEPENDS */test_*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${case_files} ${python_files})

foreach(path IN LISTS case_files)
  cmake_path(GET path STEM topic)
  file(STRINGS ${path} titles REGEX "^test " ENCODING UTF-8)
  set(number 0)
  foreach(title IN LISTS titles)
    math(EXPR number "${number} + 1")
    string(SUBSTRING "${title}" 5 -1 title)
    python_test("${topic}/${title}" -m tests.support.run_cases ${path} ${number})
  endforeach()
endforeach()

foreach(path IN LISTS python_files)
  string(REGEX REPLACE ".*/(.*)/(.*)\\.py$" "tests.\\1.\\2" module ${path})
  file(STRINGS ${path} lines REGEX "^class |^    def test_")
  foreach(line IN LISTS lines)
    if(line MATCHES "^class ([A-Za-z0-9]+)")
      set(class ${CMAKE_MATCH_1})
      set(suite ${class})
      # scripts/sanitizers.sh knows the tests that start a team server by this prefix.
      if(line MATCHES "TeamTest\\)" AND NOT class MATCHES "^Team")
        set(suite Team${class})
      endif()
    elseif(line MATCHES "def (test_([a-z0-9_]+))")
      python_test("${suite}/${CMAKE_MATCH_2}" -m unittest ${module}.${class}.${CMAKE_MATCH_1})
    endif()
  endforeach()
endforeach()

# One test for each database, so that its server starts once.
file(GLOB database_files CONFIGURE_DEPENDS worker/drivers/test_*.py)
foreach(path IN LISTS database_files)
  cmake_path(GET path STEM module)
  string(REPLACE "test_" "databases/" name ${module})
  python_test(${name} -m unittest tests.worker.drivers.${module})
  # The longest start first, so that no core is left waiting for them at the end.
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 COST 100)
endforeach()
set_tests_properties(databases/trino PROPERTIES COST 200)

# The web app in Chromium, and `weir lsp` with a real client.
foreach(folder web tests/lsp)
  cmake_path(GET folder FILENAME name)
  add_test(NAME ${name} COMMAND npm test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/${folder})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT WEIR_BUILD=${PROJECT_BINARY_DIR})
endforeach()
set_tests_properties(web PROPERTIES RUN_SERIAL TRUE)
