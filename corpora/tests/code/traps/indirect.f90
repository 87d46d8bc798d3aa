! In each pair, one loop reaches what the other changes, in a way that is easy to miss.
module r
 integer :: k, g(100)
 character(20) :: fm
 type t; integer :: v = 3; end type
 type b; contains; procedure, nopass :: m => rk; end type
 integer, pointer :: p
 interface gen; module procedure rk, rk2; end interface
contains
 integer function rk(); rk=k; end function
 integer function rk2(x); rk2=k; end function
 integer function sv(); integer :: c = 0; c=c+1; sv=c; end function
 integer function sd(); data c/0/; c=c+1; sd=c; end function
 integer function opt(x); integer, optional :: x; opt=0; if (present(x)) opt=x; end function
 integer function val(x); integer, value :: x; x=x+1; val=x; end function
 integer function ap(f); interface; integer function f(); end function; end interface; ap=f(); end function
 function pf(); integer, pointer :: pf; pf=>p; end function
 integer function blk(); block; integer w(k); w=1; blk=sum(w); end block; end function
 integer function lo(x); integer x(k:); lo=x(50); end function
 integer function unused(x); integer x(k:); unused=lbound(x,1); end function
 recursive integer function rec(n) result(z); z=k; if (n>0) z=rec(n-1); end function
 subroutine u(a,o); integer a(100); type(b) o; integer sf; character(9) c
  sf(j)=j+k
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=o%m(); end do
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=gen(1.0); end do
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=opt(x=k); end do
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=val(k); end do
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=ap(rk); end do
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=blk(); end do
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=lo(g); end do
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=unused(g); end do
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=rec(2); end do
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=sf(1); end do
  do i=1,50; k=k+1; end do
  do i=1,50; forall(j=1:9,j<k) g(j)=g(j)+1; end do
  do i=1,50; k=k+1; end do
  do i=1,50; do concurrent(j=1:9,j<k); g(j)=g(j)+1; end do; end do
  do i=1,50; k=k+1; end do
  do i=1,50; do j=1,99,k; g(j)=g(j)+1; end do; end do
  do i=1,50; k=k+1; end do
  do i=1,50; write(k,*) 1; end do
  do i=1,50; k=k+1; end do
  do i=1,50; write(9,rec=k) 1; end do
  do i=1,50; k=k+1; end do
  do i=1,50; goto (1,2) k
1 a(i)=1
2 continue; end do
  do i=1,50; k=k+1; end do
  do i=1,50; if (k-9) 3,4,4
3 a(i)=1
4 continue; end do
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=ichar('abcdef'(k:k)); end do
  do i=1,50; k=k+1; end do
  do i=1,50; a(i)=sum(g,mask=g>k); end do
  do i=1,50; k=k+1; end do
  do i=1,50; associate(z=>k+1); a(i)=z; end associate; end do
  do i=1,50; k=k+1; end do
  do i=1,50; where(g>1); g=1; elsewhere(g>-k); g=g+1; end where; end do
 end subroutine
 subroutine v(a); integer a(100)
  do i=1,50; a(i)=sv(); end do
  do i=1,50; g(i)=sv(); end do
 end subroutine
 subroutine v2(a); integer a(100)
  do i=1,50; a(i)=sd(); end do
  do i=1,50; g(i)=sd(); end do
 end subroutine
 subroutine v3(a); integer a(100)
  do i=1,50; write(fm,'(a,i2,a)') '(i',i,')'; end do
  do i=1,50; write(*,fm) 1; end do
 end subroutine
 subroutine v4(a); integer a(100)
  do i=1,50; p=i; end do
  do i=1,50; a(i)=pf(); end do
 end subroutine
 subroutine v5(a); integer a(100)
  do i=1,50; pf()=i; end do
  do i=1,50; a(i)=p; end do
 end subroutine
 subroutine v6(a); integer a(100); logical l
  do i=1,50; close(9); open(9+mod(i,2)); end do
  do i=1,50; inquire(9,opened=l); if(l) a(i)=1; end do
 end subroutine
 subroutine v7
  do i=1,50; k=k+1; end do
  do i=1,50; write(*,5) 1; end do
5 format(2(i<k>))
 end subroutine
end module
