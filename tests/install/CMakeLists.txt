foreach(name help layers manual recipe tree)
  add_test(NAME "install: ${name}" COMMAND Python::Interpreter -B -m unittest tests.install.${name}_test
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties("install: ${name}" PROPERTIES TIMEOUT 600
    ENVIRONMENT "PYTHONPATH=benchmarks;RIGFIT=$<TARGET_FILE:rigfit>;RIGFIT_VERSION=${PROJECT_VERSION}")
endforeach()
