! Fortran's forms, marked as in forms.h.  It passes variables by reference, and
! has descriptors and logical operators of its own.

module forms
  implicit none
contains
  ! FORM (assumed_shape, flat)
  logical function assumed_shape (a, n)
    real (8) :: a(:, :)
    integer :: n, i, j
    a = 1
    !$omp target teams distribute parallel do simd collapse(2)
    do j = 1, n
      do i = 2, size (a, 1)
        a(i, j) = a(i, j) + j
      end do
    end do
    assumed_shape = all (a(1, :) == 1) .and. all (a(5, :n) == [(j + 1, j = 1, n)])
  end function

  ! FORM (allocated_array, flat)
  logical function allocated_array (n)
    integer :: n, i
    integer, allocatable :: a(:)
    integer :: work(4)
    allocate (a(0:max (n, 0)), source = 1)
    !$omp target teams distribute parallel do private(work)
    do i = n, 1, -1
      work = i
      a(i) = a(i) + work(mod (i, 4) + 1)
    end do
    allocated_array = all (a == [(i + 1, i = 0, max (n, 0))])
  end function

  ! FORM (logicals, flat)
  logical function logicals (n, every, some, odd, x)
    integer :: n, i
    logical (1) :: every
    logical :: some, odd
    real (8) :: x
    every = .true.; some = .false.; odd = .false.; x = 0
    !$omp target teams distribute parallel do reduction(.and.: every) &
    !$omp reduction(.or.: some) reduction(.neqv.: odd) reduction(max: x)
    do i = 1, n
      every = every .and. i /= 70
      some = some .or. i == 33
      odd = odd .neqv. .true.
      x = max (x, real (i, 8))
    end do
    logicals = (every .eqv. n < 70) .and. (some .eqv. n >= 33) &
      .and. (odd .eqv. mod (max (n, 0), 2) == 1) .and. x == max (n, 0)
  end function

  ! FORM (equivalence, flat)
  logical function equivalence (n)
    integer :: n, i
    logical :: even
    even = .true.
    !$omp target teams distribute parallel do reduction(.eqv.: even)
    do i = 1, n
      even = even .eqv. i < 0
    end do
    equivalence = even .eqv. mod (max (n, 0), 2) == 0
  end function

  ! FORM (row_sums, team)
  logical function row_sums (n)
    integer :: n, i, j
    integer (8) :: sums(6), s
    !$omp target teams distribute private(s) map(from: sums)
    do j = 1, 6
      s = j
      !$omp parallel do reduction(+: s)
      do i = 1, n
        s = s + i
      end do
      sums(j) = s
    end do
    row_sums = all (sums == [(j + max (n, 0) * (n + 1) / 2, j = 1, 6)])
  end function
end module

program main
  use forms
  implicit none
  character (20) :: word
  integer :: argument, n
  real (8) :: a(5, 1000), x
  logical (1) :: every
  logical :: some, odd

  do argument = 1, command_argument_count ()
    call get_command_argument (argument, word)
    read (word, *) n
    if (.not. assumed_shape (a, n)) error stop "assumed_shape"
    if (.not. allocated_array (n)) error stop "allocated_array"
    if (.not. logicals (n, every, some, odd, x)) error stop "logicals"
    if (.not. equivalence (n)) error stop "equivalence"
    if (.not. row_sums (n)) error stop "row_sums"
  end do
  print "(a)", "right"
end program
