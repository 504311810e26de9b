# Builds the examples against an installed StarSolve:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.15)
set(LANGUAGE C CACHE STRING "Compile the examples as C or as CXX")
set(LIBRARY StarSolve::starsolve CACHE STRING "StarSolve::starsolve or StarSolve::static")
project(examples LANGUAGES ${LANGUAGE})

find_package(StarSolve 0.1 REQUIRED)

function(add_example name)
  add_executable(${name} ${name}.c)
  set_source_files_properties(${name}.c PROPERTIES LANGUAGE ${LANGUAGE})
  target_link_libraries(${name} PRIVATE ${LIBRARY} m ${ARGN})
endfunction()

foreach(name first_solve solve_many interior_point iterate nonlinear bracket)
  add_example(${name})
endforeach()
add_example(own_tasks StarSolve::starpu)

if(StarSolve_mpi_FOUND)
  find_package(MPI REQUIRED)
  add_example(spread_solve MPI::MPI_${LANGUAGE})
  add_example(ring MPI::MPI_${LANGUAGE})
endif()
