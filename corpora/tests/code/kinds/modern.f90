! Each `expect` has the Check, Safe and, unless it is safe, reason of the pair that starts on its line.
module kinds
  implicit none
  type grid
    integer :: n
    real, allocatable :: x(:), y(:)
    real, pointer :: p(:), q(:)
  end type
  type counted
    real :: x
  contains
    final :: release
  end type
  interface either
    module procedure of_real, of_integer
  end interface
  real :: gx(100), gy(100)
  integer :: calls
contains
  subroutine release(x); type(counted) :: x; print *, x%x; end subroutine
  subroutine bump(); calls = calls + 1; end subroutine
  subroutine peek(i, r); integer :: i; real :: r; r = gx(i+1); end subroutine
  subroutine column(x); real :: x(:); x = 2*x; end subroutine
  subroutine of_real(x); real :: x; x = 1; end subroutine
  subroutine of_integer(k); integer :: k; gx(1) = k; end subroutine
  subroutine scale(n, x, is_wanted)
    integer :: n, i; real :: x(n); logical :: is_wanted
    if (.not. is_wanted) return
    do i = 1, n; x(i) = 2*x(i); end do
  end subroutine

  subroutine components(g)
    type(grid) :: g; integer :: i
    do i = 1, g%n; g%x(i) = 1; end do            ! expect 1 1
    do i = 1, g%n; g%y(i) = g%x(i); end do       ! expect 1 1
    do i = 1, g%n; g%p(i) = 1; end do            ! expect 1 0 may-alias
    do i = 1, g%n; g%q(i) = 2; end do
  end subroutine

  subroutine callees(n, a, u)
    integer :: n, i; real :: a(n), u(n, n)
    do i = 1, n; gx(i) = 1; end do               ! expect 1 -1 backward-dependence
    do i = 1, n; call peek(i, gy(i)); end do     ! expect 1 1
    do i = 1, n; call bump(); end do             ! expect 1 1
    do i = 1, n; calls = calls + 1; end do       ! expect 1 1
    do i = 1, n; call column(u(:, i)); end do    ! expect 1 1
    do i = 1, n; call column(u(:, i)); end do    ! expect 1 0 call-effects
    do i = 1, n; call column(u(i, :)); end do    ! expect 1 1
    do i = 1, n; call either(a(i)); end do       ! expect 1 0 unknown-subscript
    do i = 1, n; a(i) = gx(1); end do
  end subroutine

  subroutine statements_between(n, a, b, t)
    integer :: n, i, m; real :: a(n), b(n), t
    do i = 1, n; a(i) = t; end do                ! expect 1 1
    m = n
    t = 3
    do i = 1, m; b(i) = a(i); end do             ! expect 1 -1 statement-between
    call scale(n, b, .true.)
    do i = 1, n; a(i) = b(i); end do             ! expect 1 0 call-effects
    call scale(n, a, .false.)
    do i = 1, n; b(i) = a(i); end do             ! expect 1 -1 jump-between
    if (t > 0) return
    do i = 1, n; b(i) = 0; end do                ! expect -4 -1 bound-changes
    n = n - 1
    do i = 1, n; b(i) = 0; end do
  end subroutine

  subroutine directives(n, a, b)
    integer :: n, i, j; real :: a(0:n), b(n)
    !$omp parallel do
    do i = 1, n; a(i) = 1; end do                ! expect 1 0 directive
    do i = 1, n; b(i) = a(i); end do             ! expect 1 0 conditional-compilation
    do i = 1, n
      !$ b(i) = a(i+1)
    end do
    return
  end subroutine

  subroutine concurrent(n, a, b)
    integer :: n, i, j; real :: a(0:n), b(n)
    do concurrent (i = 1:n); a(i) = 1; end do        ! expect 1 1
    do concurrent (j = 1:n); a(j) = a(j) + 1; end do ! expect 1 0 directive
    do concurrent (j = 1:n); b(j) = a(j-1); end do
  end subroutine

  subroutine names_for_parts(n, a, b)
    integer :: n, i; real :: a(n+1), b(n)
    associate (ahead => a(2:), same => a)
      do i = 1, n; b(i) = same(i); end do        ! expect 1 1
      do i = 1, n; a(i) = 1; end do              ! expect 1 -1 backward-dependence
      do i = 1, n; b(i) = ahead(i); end do
    end associate
  end subroutine

  subroutine shapes(a, b, c)
    real :: a(:); real, allocatable :: b(:); real, target :: c(:); integer :: i
    do i = 1, size(a); a(i) = 1; end do                  ! expect 1 1
    do i = lbound(a, 1), ubound(a, 1); a(i) = 2; end do  ! expect -4 -1 bounds-differ
    do i = 1, size(b); b(i) = 1; end do                  ! expect 1 1
    do i = 1, size(b); b(i) = 2; end do                  ! expect 1 0 bound-may-change
    b = c
    do i = 1, size(b); end do
  end subroutine

  subroutine targets(n, a, b)
    integer :: n, i; real, target :: a(:), b(:)
    do i = 1, n; a(i) = 1; end do                ! expect 1 0 may-alias
    do i = 1, n; b(i) = 2; end do
  end subroutine

  subroutine hosted(n, a, b)
    integer :: n, i, j; real :: a(n+1), b(n)
    do i = 1, n; a(i) = 1; end do                ! expect 1 1
    do j = 1, n; call here(); end do             ! expect 1 1
    do i = 1, n; a(i) = 1; end do                ! expect 1 -1 backward-dependence
    do j = 1, n; call ahead(); end do
  contains
    subroutine here(); b(j) = a(j); end subroutine
    subroutine ahead(); b(j) = a(j+1); end subroutine
  end subroutine

  subroutine symbols(n, k, step, a, b)
    integer :: n, k, step, i; real :: a(*), b(n)
    do i = 1, n; a(i) = 1; end do                ! expect 1 0 symbolic-subscript
    do i = 1, n; b(i) = a(i+k); end do
    if (k > 0) return
    block
      do i = 1, n; a(i) = 1; end do              ! expect 1 1
      do i = 1, n; b(i) = a(i+k); end do         ! expect -4 -1 steps-differ
      do i = 1, n, step; a(i) = 1; end do        ! expect 1 1
      do i = 1, n, step; b(i) = a(i); end do     ! expect 1 -1 backward-dependence
      do i = 1, n, step; b(i-step) = 2; a(i-step) = b(i+step); end do
    end block
  end subroutine

  subroutine work_arrays(n, a)
    integer :: n, i, k; real :: a(n), w(4)
    do i = 1, n; w = a(i); a(i) = sum(w); end do                     ! expect 1 1
    do i = 1, n; do k = 1, 4; w(k) = k; end do; a(i) = w(2); end do  ! expect 1 0 work-array
    do i = 1, n; w(1:2) = 1; a(i) = sum(w); end do
  end subroutine

  subroutine finalised(n, a, b)
    integer :: n, i; type(counted) :: a(n), b(n)
    do i = 1, n; a(i) = b(i); end do             ! expect 1 0 unknown-call
    do i = 1, n; print *, i; end do
  end subroutine
end module

subroutine without_its_module(n, a)
  use absent
  integer :: n, i; real :: a(n)
  do i = 1, n; a(i) = factor; end do             ! expect 1 0 unknown-declaration
  do i = 1, n; a(i) = 2*a(i); end do
end subroutine
