"""Random pairs of loops, in Fortran of both forms and in C, with a program that runs them."""
