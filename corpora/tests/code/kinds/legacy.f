C     Each `expect` has the verdicts of the pair that starts on its line.
      SUBROUTINE SHARED(N, A, B)
      REAL A(N), B(N)
      COMMON /C/ I
      DO 10 I = 1, N              ! expect 1 -1 scalar-dependence
   10 A(I) = 1
      DO 20 J = 1, N
   20 CALL FETCH(B(J))
      END
      SUBROUTINE FETCH(X)
      COMMON /C/ K
      X = K
      END
      SUBROUTINE JUMPS(N, A, B)
      REAL A(N), B(N)
      DO 10 I = 1, N              ! expect -1 -1 cycle
      IF (A(I).GT.0) GO TO 10
      A(I) = 1
   10 CONTINUE
      DO 20 I = 1, N              ! expect 1 1
      IF (A(I)) 15, 16, 16
   15 T = 1
      GO TO 17
   16 T = 2
   17 B(I) = T
   20 CONTINUE
      DO 30 I = 1, N              ! expect -1 -1 cycle
      T = 3
      IF (A(I).GT.0) GO TO 30
      B(I) = T
   30 CONTINUE
      DO 40 I = 1, N              ! expect -3 -1 jump-in
   40 A(I) = 1
   45 DO 50 I = 1, N
   50 B(I) = B(I)/2
      IF (B(1).GT.1) GO TO 45
      END
      SUBROUTINE AGAIN(N, A, B)
      REAL A(N), B(N)
      T = 0
    5 B(1) = T
      DO 10 I = 1, N              ! expect 1 -1 last-value
   10 T = A(I)
      DO 20 I = 1, N
      IF (A(I).GT.0) T = I
   20 CONTINUE
      IF (B(1).LT.3) GO TO 5
      END
      SUBROUTINE OVERLAY(A, B)
      REAL A(8), B(8), P(9), Q(8)
      EQUIVALENCE (P(2), Q(1))
      DO 10 I = 1, 8              ! expect 1 0 may-alias
   10 P(I) = A(I)
      DO 20 I = 1, 8
   20 B(I) = Q(I)
      END
      SUBROUTINE ODDITIES(N, A, B)
      REAL A(N), B(N)
      DO 10 I = 1, N              ! expect 1 1
      CALL MSG(5HA;B!', A(I))
   10 CONTINUE
      DO 20 I = 1, N              ! expect -2 -1 not-counted
   20 B(I) = 1
  100 FORMAT(3H'(!)
      DO 30 X = 1.0, 2.0
   30 B(1) = X
      DO 40 K = 1.5   ! No loop: it sets DO40K.
      END
      SUBROUTINE UNSEEN(N, A)
      INCLUDE 'absent.inc'
      REAL A(N)
      DO 10 I = 1, N              ! expect 1 0 unknown-declaration
   10 A(I) = 1
      DO 20 I = 1, N
   20 A(I) = A(I) + 1
      END
