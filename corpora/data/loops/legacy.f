C     ONE STEP OF CONJUGATE GRADIENTS, AND A TRIDIAGONAL SOLVE.
      SUBROUTINE CGSTEP(N, ALPHA, P, Q, X, R, RHO)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      DIMENSION P(N), Q(N), X(N), R(N)
      DO 10 I = 1, N
   10 X(I) = X(I) + ALPHA*P(I)
      DO 20 I = 1, N
   20 R(I) = R(I) - ALPHA*Q(I)
      OLD = RHO
      RHO = 0.0D0
      DO 30 I = 1, N
         RHO = RHO + R(I)**2
   30 CONTINUE
      DO 40 I = 1, N
         P(I) = R(I) + (RHO/OLD)*P(I)
   40 CONTINUE
      RETURN
      END
C
      SUBROUTINE THOMAS(N, A, B, C, D)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      DIMENSION A(N), B(N), C(N), D(N)
      DO 10 I = 2, N
         A(I) = A(I)/B(I-1)
         B(I) = B(I) - A(I)*C(I-1)
   10 CONTINUE
      DO 20 K = 2, N
         D(K) = D(K) - A(K)*D(K-1)
   20 CONTINUE
      D(N) = D(N)/B(N)
      DO 30 I = N - 1, 1, -1
         D(I) = (D(I) - C(I)*D(I+1))/B(I)
   30 CONTINUE
      RETURN
      END
C
      SUBROUTINE FORCES(M, N, INC, W, F)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      DIMENSION W(M, N), F(*)
      COMMON /LIMITS/ FLOOR, CEIL
      CLIP(V) = MIN(CEIL, MAX(FLOOR, V))
      DO 10 J = 1, N
      DO 10 I = 1, M
   10 W(I, J) = CLIP(W(I, J))
      DO 20 J = 1, N
      DO 20 I = 1, M
   20 W(I, J) = W(I, J)*W(I, J)
      DO 30 I = 1, M
         F(1 + I*INC) = W(I, 1)
   30 CONTINUE
      DO 40 I = 1, M
         F(1 + I*INC) = F(1 + I*INC) +
     &                  W(I, N)
   40 CONTINUE
      RETURN
      END
