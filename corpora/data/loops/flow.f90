! A small finite-volume solver, as a first draft might have it.
module flow
  implicit none
  private
  public :: cell, advance, relax, diagnose, transport

  integer, parameter :: dp = kind(1.0d0)
  real(dp), parameter :: gamma_minus_one = 0.4_dp

  type :: cell
    real(dp) :: density, momentum, energy
  end type

contains

  pure function pressure(state)
    type(cell), intent(in) :: state
    real(dp) :: pressure
    pressure = gamma_minus_one * (state%energy - 0.5_dp * state%momentum**2 / state%density)
  end function

  subroutine advance(cells, flux, dt)
    type(cell), intent(inout) :: cells(:)
    real(dp), intent(out) :: flux(:)
    real(dp), intent(in) :: dt
    real(dp) :: speed(size(cells))
    integer :: i, n

    n = size(cells)
    do i = 1, n
      speed(i) = cells(i)%momentum / cells(i)%density
    end do
    do i = 1, n
      flux(i) = cells(i)%momentum * speed(i)
    end do
    do i = 1, n
      flux(i) = flux(i) + pressure(cells(i))
    end do
    do i = 2, n - 1
      cells(i)%momentum = cells(i)%momentum - dt * (flux(i + 1) - flux(i - 1))
    end do
    do i = 2, n - 1
      cells(i)%energy = cells(i)%energy + dt * cells(i + 1)%momentum
    end do
  end subroutine

  subroutine relax(nx, ny, u, source, next, change)
    integer, intent(in) :: nx, ny
    real(dp), intent(inout) :: u(0:nx + 1, 0:ny + 1)
    real(dp), intent(in) :: source(nx, ny)
    real(dp), intent(out) :: next(nx, ny), change(nx, ny)
    integer :: i, j

    do j = 1, ny
      do i = 1, nx
        next(i, j) = 0.25_dp * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - source(i, j))
      end do
    end do
    do j = 1, ny
      do i = 1, nx
        change(i, j) = abs(next(i, j) - u(i, j))
      end do
    end do
    do j = 1, ny
      do i = 1, nx
        u(i, j) = next(i, j)
      end do
    end do
  end subroutine

  subroutine diagnose(cells, mass, energy, share)
    type(cell), intent(in) :: cells(:)
    real(dp), intent(out) :: mass, energy, share(:)
    integer :: i

    mass = 0
    do i = 1, size(cells)
      mass = mass + cells(i)%density
    end do
    energy = 0
    do i = 1, size(cells)
      energy = energy + cells(i)%energy
    end do
    do i = 1, size(cells)
      share(i) = cells(i)%energy / energy
    end do
  end subroutine

  subroutine transport(n, neighbour, old, new, tracer)
    integer, intent(in) :: n, neighbour(n)
    real(dp), pointer, intent(in) :: old(:), new(:)
    real(dp), intent(inout) :: tracer(n)
    integer :: i

    do i = 1, n
      new(i) = 0.5_dp * tracer(i)
    end do
    do i = 1, n
      tracer(i) = tracer(i) - old(i)
    end do
    do i = 1, n
      tracer(neighbour(i)) = 0
    end do
  end subroutine
end module
