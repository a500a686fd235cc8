# These run the program as a user would, and all but `files` then open its pages in a browser.
function(rigfit_page_test title name browser)
  add_test(NAME "report: ${title}" COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.ts)
  set_tests_properties("report: ${title}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "RIGFIT=$<TARGET_FILE:rigfit>;RIGFIT_BROWSER=${browser}")
endfunction()

rigfit_page_test(files files "")
foreach(name session_page viewer dataset_page status_page)
  foreach(browser chromium firefox)
    rigfit_page_test("${name} in ${browser}" ${name} ${browser})
  endforeach()
endforeach()
