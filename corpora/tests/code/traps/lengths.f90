! In each pair, one loop reaches what the other changes, in a way that is easy to miss.
module m
 type t; integer :: v; contains; final :: fin; end type
 type w; integer, allocatable :: v(:); end type
 integer :: g(100), k
contains
 subroutine fin(x); type(t) x; k=k+1; end subroutine
 subroutine u1(b); integer b(100)
  do i=1,50; b(i)=k; end do
  do i=1,50; block; type(t) z; z%v=1; end block; end do
 end subroutine
 subroutine u2(b,y,z); integer b(100); type(t) y(100),z
  do i=1,50; b(i)=k; end do
  do i=1,50; y(i)=z; end do
 end subroutine
 subroutine u3(b); integer b(100); character(:),allocatable::c(:)
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=len([character(len=k)::'a']); end do
 end subroutine
 subroutine u4(b); integer b(100); character(:),allocatable::c
  do i=1,50; k=k+1; end do
  do i=1,50; allocate(character(len=k)::c); b(i)=len(c); deallocate(c); end do
 end subroutine
 subroutine u5(b); integer b(100)
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=f(); end do
 contains
  integer function f(); character(len=k) c; f=len(c); end function
 end subroutine
 subroutine u6(b); integer b(100)
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=len(f()); end do
 contains
  function f(); character(len=k) f; f='a'; end function
 end subroutine
 subroutine u7(b); integer b(100)
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=f(g); end do
 contains
  integer function f(x); integer x(k,*); f=x(1,2); end function
 end subroutine
 subroutine u8(b); integer b(100); character(9) c
  do i=1,50; k=k+1; end do
  do i=1,50; write(c,'(i5)') (j,j=k,k); b(i)=ichar(c(5:5)); end do
 end subroutine
 subroutine u9(b); integer b(100); integer,allocatable::c(:)
  do i=1,50; k=k+1; end do
  do i=1,50; allocate(c(k)); b(i)=size(c); deallocate(c); end do
 end subroutine
 subroutine u10(b); integer b(100); integer,pointer::p(:); integer,target::x(9)
  do i=1,50; k=k+1; end do
  do i=1,50; p(k:)=>x; b(i)=lbound(p,1); end do
 end subroutine
 subroutine u11(b,z); integer b(100); type(t),allocatable::z(:); type(t),allocatable::y
  do i=1,50; b(i)=k; end do
  do i=1,50; allocate(y); deallocate(y); end do
 end subroutine
 subroutine u12(b); integer b(100)
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=size(g(1:k)); end do
 end subroutine
 subroutine u13(b); integer b(100)
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=size(f()); end do
 contains
  function f(); integer f(k); f=0; end function
 end subroutine
 subroutine u14(b,c); integer b(100); character(99) c
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=len(c(1:k)); end do
 end subroutine
end module
