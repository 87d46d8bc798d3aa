/* In each pair, one loop reaches what the other changes, in a way that is easy to miss. */
int A[100][10], B[1000];
void u1(int k){ for(int i=0;i<9;i++) k++; for(int i=0;i<9;i++){ typedef char T[k]; B[i]=sizeof(T);} }
void u2(int k){ for(int i=0;i<9;i++) k++; for(int i=0;i<9;i++){ int (*r)[k]=(void*)A; B[i]=r[1][0];} }
void u3(int k){ for(int i=0;i<9;i++) k++; for(int i=0;i<9;i++){ __typeof__(char[k]) v; B[i]=sizeof v;} }
void done(int*p);
void u4(int k){ for(int i=0;i<9;i++) B[i]=1; for(int i=0;i<9;i++){ int v __attribute__((cleanup(done)))=i; } }
void u5(int k){ for(int i=0;i<9;i++) k++; for(int i=0;i<9;i++){ static int z; z+=k; B[i]=z; } }
struct F{ int a:3; int b:5; } f[99];
void u6(void){ for(int i=0;i<9;i++) f[i].a=1; for(int i=0;i<9;i++) B[i]=f[i+1].a; }
static int K; static int h(int v[][K]){ return v[1][0]; }
void u7(void){ for(int i=0;i<9;i++) K++; for(int i=0;i<9;i++) B[i]=h((void*)A); }
extern int C[1000] __attribute__((alias("B")));
void u8(void){ for(int i=0;i<9;i++) B[i]=i; for(int i=0;i<9;i++) A[i][0]=C[i+1]; }
void u9(void){ for(int i=0;i<9;i++) B[i]=i; for(int i=0;i<9;i++){ extern int B[]; A[i][0]=B[i+1]; } }
void u10(int k){ for(int i=0;i<9;i++) k++; for(int i=0;i<9;i++){ int v[]={[0]=k}; B[i]=v[0]; } }
void u12(int k){ for(int i=0;i<9;i++) k++; for(int i=0;i<9;i++){ struct {char v[k];} s; B[i]=sizeof s; } }
