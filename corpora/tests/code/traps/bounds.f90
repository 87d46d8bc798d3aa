! In each pair, one loop reaches what the other changes, in a way that is easy to miss.
module q
 integer :: k, g(100)
contains
 integer function f1(n); integer,intent(in)::n; character(len=n) c; f1=len(c); end function
 integer function f2(n,x); integer,intent(in)::n,x(n); f2=sum(x); end function
 integer function f3(n,x); integer,intent(in)::n,x(n:100); f3=x(50); end function
 integer function f4(n,x); integer,intent(in)::n,x(n,*); f4=x(1,2); end function
 integer function f5(); character c*(k); f5=len(c); end function
 character(k) function f6(); f6='a'; end function
 integer function f7(n); integer,intent(in)::n; integer w(n); w=1; f7=sum(w); end function
 integer function f8(); integer w(k); w=1; f8=sum(w); return; entry e8(); e8=1; end function
 subroutine u(b); integer b(100)
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=f1(k); end do
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=f2(k,g); end do
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=f3(k,g); end do
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=f4(k,g); end do
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=f5(); end do
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=len(f6()); end do
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=f7(k); end do
  do i=1,50; k=k+1; end do
  do i=1,50; b(i)=f8(); end do
 end subroutine
end module
