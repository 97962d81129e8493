#!/usr/bin/env bash
# A `teams` reduction into a scalar that `target` does not map gets a warning, in each language.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >a.c <<'EOF'
int main(void) {
  int sum = 0;
#pragma omp target MAP
#pragma omp teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 9; i++) sum += i;
  return sum != 36;
}
EOF
cat >a.F90 <<'EOF'
integer :: sum
sum = 0
!$omp target MAP
!$omp teams loop reduction(+: sum)
do i = 0, 8
  sum = sum + i
end do
!$omp end target
if (sum /= 36) error stop
end
EOF
for source in a.c a.F90; do
  [[ $source == *.c ]] && compiler=ferry-cc || compiler=ferry-fc
  succeeds "$compiler" --offload-arch=cpu -DMAP= "$source"
  prints "$source:4:[0-9]+: warning: .*is lost.*add 'map\(tofrom: sum\)'"
  succeeds "$compiler" --offload-arch=cpu '-DMAP=map(tofrom: sum)' "$source"
  never_prints "is lost"
  succeeds ./a.out
done

cat >parallel.c <<'EOF'
int main(void) {
  int sum = 0, result = 0;
#pragma omp target map(result)
  {
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 9; i++) sum += i;
    AFTER;
  }
  return result != 36;
}
EOF
succeeds ferry-cc -c --offload-arch=cpu -DAFTER= parallel.c
prints "parallel.c:5:[0-9]+: warning: .*is lost.*add 'map\(tofrom: sum\)'"
succeeds ferry-cc -c --offload-arch=cpu -DAFTER=result=sum parallel.c
never_prints "is lost"

cat >parallel.F90 <<'END'
!$omp target
!$omp parallel
!$omp do reduction(+: mass)
do i = 1, 9
  mass = mass + i
end do
!$omp end parallel
AFTER
!$omp end target
end
END
succeeds ferry-fc -c --offload-arch=cpu -DAFTER= parallel.F90
prints "parallel.F90:3:.*warning: the result of this reduction is lost.*map\(tofrom: mass\)"
succeeds ferry-fc -c --offload-arch=cpu '-DAFTER=print *, mass' parallel.F90
never_prints warning
