! A matrix product in Fortran, with OpenMP's default teams and threads.

subroutine multiply(n, c, a, b)
  implicit none
  integer, intent(in) :: n
  real(8) :: c(n, n), a(n, n), b(n, n), total
  integer :: i, j, k

  !$omp target teams distribute parallel do simd collapse(2) private(k, total)
  do j = 1, n
    do i = 1, n
      total = 0
      do k = 1, n
        total = total + a(i, k) * b(k, j)
      end do
      c(i, j) = total
    end do
  end do
end subroutine

function kit_program(bytes) bind(c)
  use iso_c_binding
  implicit none
  include 'harness.fi'
  integer(c_int64_t) :: kit_program, cells
  integer(c_int64_t), value :: bytes
  real(8), pointer, contiguous :: a(:, :), b(:, :), c(:, :), x(:), bx(:)
  integer :: n, i

  ! The work grows faster than the data, so the data is kept smaller.
  n = int(sqrt(bytes / 512d0))
  cells = int(n, c_int64_t)**2
  call c_f_pointer(kit_random_array(cells), a, [n, n])
  call c_f_pointer(kit_random_array(cells), b, [n, n])
  call c_f_pointer(kit_array(cells, 8_c_int64_t), c, [n, n])

  !$omp target data map(to: a, b) map(from: c)
  do while (kit_again())
    call multiply(n, c, a, b)
  end do
  !$omp end target data

  ! Freivalds's check: for a random x, C x is A (B x).
  call c_f_pointer(kit_random_array(int(n, c_int64_t)), x, [n])
  call c_f_pointer(kit_array(int(n, c_int64_t), 8_c_int64_t), bx, [n])
  do i = 1, n
    bx(i) = sum(b(i, :) * x)
  end do
  do i = 1, n
    call kit_expect(sum(c(i, :) * x), sum(a(i, :) * bx), 1d-4)
  end do
  kit_program = 24 * cells
end function
