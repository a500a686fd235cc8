# These run the program as a user would, and all but `files` then open its pages in Chromium.
foreach(name files session_page viewer dataset_page)
  add_test(NAME "report: ${name}" COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.ts)
  set_tests_properties("report: ${name}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "RIGFIT=$<TARGET_FILE:rigfit>")
endforeach()
