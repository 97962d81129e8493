// The least that an offload program can be: its run time is start-up and shutdown.
int main(void) {
#pragma omp target
  {
  }
}
