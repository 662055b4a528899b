! A reduction over an array of a module.

module numbers
  integer :: values(100)
  !$omp declare target(values)
end module

program main
  use numbers
  integer :: i, total

  values = [(i, i = 1, 100)]
  !$omp target update to(values)
  values = 0
  total = 0
  !$omp target teams distribute parallel do reduction(+:total) map(total)
  do i = 1, 100
    total = total + values(i)
  end do
  print '(i0)', total
end program
