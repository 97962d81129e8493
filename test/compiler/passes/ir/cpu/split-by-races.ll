; Each version of the loop knows whether races are checked.
; RUN: -fsanitize=offload -passes=split-by-races
; CHECK: define void @work()
; CHECK: call void @[[RACES:work.+]]()
; CHECK: call i1 @step(i8 0)
; CHECK: define internal void @[[RACES]]()
; CHECK: call i1 @step(i8 1)

@flag = external global i8

define void @work() {
  br label %loop
loop:
  %races = load i8, ptr @flag, !ferry.races !{}
  %more = call i1 @step(i8 %races)
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare i1 @step(i8)
