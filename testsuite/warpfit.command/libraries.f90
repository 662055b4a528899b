! A region that needs libgfortran for the GPU.
program libraries
  !$omp target
  stop 3
  !$omp end target
end program
