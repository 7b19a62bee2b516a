"""Runs debugged.cpp inside gdb, after gpuarray_gdb.py, and compares what gdb shows."""

import os

import gdb

DEVICE = "cpu" if os.environ["GPUARRAY_DEVICE"] == "cpu" else "gpu:0"
failures: list[str] = []


def shown(command: str) -> str:
    try:
        return gdb.execute(command, to_string=True).strip()
    except gdb.error as error:
        return f"error: {error}"


def expect(command: str, text: str) -> None:
    if (found := shown(command)) != text:
        failures.append(f"{command}\n  shows    {found}\n  expected {text}")


def expect_array(name: str, heading: str, values: str) -> None:
    whole = f"{heading} on {DEVICE} = {values}"
    on_gpu = f"{heading} on {DEVICE}: gpu-print shows the values"
    expect(f"output {name}", whole if DEVICE == "cpu" else on_gpu)
    expect(f"gpu-print {name}", whole)


def go_on(command: str = "continue") -> None:
    gdb.execute(command)
    gdb.execute("up")


gdb.execute("break stop_here")
go_on("run")
if "Python Exception" in (unconstructed := shown("info locals")) or "matrix" not in unconstructed:
    failures.append(unconstructed)

go_on()
expect_array("matrix", "float (2, 3)", "{{1.5, 2, 3}, {4, 5, 6}}")
expect("gpu-print reference", shown("gpu-print matrix"))
expect_array("view", "float (2, 2)", "{{2, 5}, {1.5, 4}}")
expect_array("element", "float ()", "6")
expect_array("bytes", "signed char (2,)", "{66, -1}")
expect_array("kept", "signed char ()", "65")
expect_array("halves", "gpuarray::float16 (2,)", "{0.5, -2}")
expect_array("brain", "gpuarray::bfloat16 (2,)", "{0.5, -2}")
expect_array("points", "point (1,)", "{{x = 1, y = 2}}")
expect_array("large", "int (300,)", "{0, 1, 2, ..., 297, 298, 299}")
expect_array("huge", "int (1000000,)", "{0, 1, 2, ..., 999997, 999998, 999999}")
gdb.execute("set print elements unlimited")
expect_array("large", "int (300,)", "{" + ", ".join(map(str, range(300))) + "}")
expect("output host", "float (2, 2) = {{2, 5}, {1.5, 4}}")
expect("output pinned", "float (1, 3) = {{4, 5, 6}}")
expect("output unset", "float (0,) = {}")
expect("output lazy", "lazy expression (2, 3)")
expect("output view.handle_.ref_.view.steps", "(-1, 3)")
expect("output recorded", f"float (2, 3) on {DEVICE}: no values until its graph is replayed")

expect("output $element(view, -1, 0) * 2", "3")
expect("output $element(halves, 1) < 0", "true")
expect("output $element(matrix, 2, 0)", "error: shape (2, 3) has no element (2, 0)")
expect("output $element(matrix, 0)", "error: shape (2, 3) has no element (0,)")
expect("gpu-print lazy", "error: this needs an array; store an expression in a ga::gpu_array first")

go_on()
expect("output queued", f"float (2, 3) on {DEVICE}: not computed yet, inside ga::fuse")

gdb.execute("continue")
expect("output $_exitcode", "0")
print("\n".join(failures) or "gdb showed everything as expected")
