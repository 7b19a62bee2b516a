"""Shows gpuarray's arrays in gdb. Load it with `source gpuarray_gdb.py`.

`print a` only reads memory, so it also works on a core dump. `gpu-print a` and `$element(a, i, j)`
call CUDA in the stopped program if the elements are on a GPU.
"""

import math
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import gdb

MAX_RANK = 8
EDGE_ITEMS = 3
CPU = -1
# Where `queued_uses` counts the writes that wait inside ga::fuse.
QUEUED_WRITES = 0xFFFFFF << 24
CUDA_MEMCPY_DEFAULT = 4
# A call in the stopped program is slow, so elements that span this many bytes are copied at once.
MOST_COPIED = 1 << 20

# From an element's address to its value.
Reader = Callable[[int], gdb.Value]


def plain_type(value: gdb.Value) -> gdb.Type:
    return value.type.strip_typedefs().unqualified()


def class_name(value: gdb.Value) -> str:
    """The name within namespace gpuarray, without template arguments, or "" for other types."""
    found = re.fullmatch(r"gpuarray::(\w+)(<.*>)?", plain_type(value).tag or "")
    return found[1] if found else ""


def first_member(value: gdb.Value, kind: gdb.Type) -> gdb.Value:
    """What an atomic, an optional or a smart pointer holds, whatever its library calls that."""
    return value.address.reinterpret_cast(kind.pointer()).dereference()


def held(value: gdb.Value) -> gdb.Value:
    return first_member(value, plain_type(value).template_argument(0))


def pointer_in(smart: gdb.Value) -> gdb.Value:
    return first_member(smart, plain_type(smart).template_argument(0).pointer())


def member(pointer: gdb.Value, name: str) -> gdb.Value:
    """`pointer->name`, without gdb's warning if it does not know the object's dynamic type."""
    field = pointer.type.target().strip_typedefs()[name]
    return gdb.Value(int(pointer) + field.bitpos // 8).cast(field.type.pointer()).dereference()


def integers(axis_list: gdb.Value) -> tuple[int, ...]:
    count = int(axis_list["size_"])
    if not 0 <= count <= MAX_RANK:
        raise gdb.GdbError("not constructed yet")
    return tuple(int(axis_list["values_"][axis]) for axis in range(count))


def device_name(index: int) -> str:
    return "cpu" if index == CPU else f"gpu:{index}"


def widened(half: gdb.Value) -> gdb.Value:
    bits = struct.pack("<H", int(half["bits_"]))
    is_ieee = class_name(half) == "float16"
    (number,) = struct.unpack("<e", bits) if is_ieee else struct.unpack("<f", bytes(2) + bits)
    return gdb.Value(number).cast(gdb.lookup_type("float"))


def as_number(element: gdb.Value) -> gdb.Value:
    """gdb would show a byte as a letter, and cannot compute with a 16-bit float."""
    kind = plain_type(element)
    if class_name(element) in ("float16", "bfloat16"):
        return widened(element)
    if kind.sizeof == 1 and kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR):
        return element.cast(gdb.lookup_type("int"))
    return element


@dataclass
class Elements:
    kind: gdb.Type
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    address: int = 0
    device: int | None = None  # None for the host's arrays, and for one without memory
    absent: str = ""  # why there are no values

    def address_of(self, index: Sequence[int]) -> int:
        steps = sum(i * stride for i, stride in zip(index, self.strides, strict=True))
        return self.address + steps * int(self.kind.sizeof)

    def span(self) -> range:
        """The addresses from the lowest element's to the end of the highest."""
        size = int(self.kind.sizeof)
        reaches = [(n - 1) * step * size for n, step in zip(self.shape, self.strides, strict=True)]
        first = self.address + sum(min(reach, 0) for reach in reaches)
        return range(first, first + sum(map(abs, reaches)) + size)

    def is_on_gpu(self) -> bool:
        return self.device not in (None, CPU)


def in_layout(kind: gdb.Type, view: gdb.Value) -> Elements:
    return Elements(kind, integers(view["extents"]), integers(view["steps"]), int(view["offset"]))


def device_elements(array: gdb.Value, kind: gdb.Type) -> Elements:
    ref = array["handle_"]["ref_"]
    elements = in_layout(kind, ref["view"])
    if borrowed := pointer_in(array["handle_"]["borrowed_"]):
        has_copy = pointer_in(member(borrowed, "copy_")["memory"])
        ref = member(borrowed, "copy_" if has_copy else "source_")
        elements = in_layout(kind, ref["view"])
    if memory := pointer_in(ref["memory"]):
        elements.address += int(member(memory, "data"))
        elements.device = int(member(memory, "where")["index_"])
        if held(member(memory, "is_pending")):
            elements.absent = "no values until its graph is replayed"
        elif int(held(member(memory, "queued")["word_"])) & QUEUED_WRITES:
            elements.absent = "not computed yet, inside ga::fuse"
    return elements


def host_elements(array: gdb.Value, kind: gdb.Type) -> Elements:
    shape = integers(array["shape_"])
    strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    return Elements(kind, shape, strides, int(array["memory_"]["data_"]))


def pinned_elements(array: gdb.Value, kind: gdb.Type) -> Elements:
    elements = in_layout(kind, array["ref_"]["view"])
    if memory := pointer_in(array["ref_"]["memory"]):
        elements.address += int(member(memory, "memory_"))
    return elements


ARRAYS = {
    "gpu_array": device_elements,
    "array_view": device_elements,
    "host_array": host_elements,
    "pinned_array": pinned_elements,
}


def elements_of(array: gdb.Value) -> Elements:
    if plain_type(array).code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        array = array.referenced_value()
    if class_name(array) not in ARRAYS:
        raise gdb.GdbError("this needs an array; store an expression in a ga::gpu_array first")
    return ARRAYS[class_name(array)](array, plain_type(array).template_argument(0))


def host_reader(kind: gdb.Type) -> Reader:
    def read(address: int) -> gdb.Value:
        return gdb.Value(gdb.selected_inferior().read_memory(address, kind.sizeof), kind)

    return read


def call_cuda(name: str, parameters: str, *arguments: int) -> None:
    listed = ", ".join(map(str, arguments))
    if status := int(gdb.parse_and_eval(f"((int (*)({parameters})){name})({listed})")):
        raise gdb.GdbError(f"{name} failed with CUDA's error {status}")


@contextmanager
def reader_of(elements: Elements) -> Iterator[Reader]:
    """On a GPU it waits for the statements so far, and leaves the current device as it was."""
    if not elements.is_on_gpu() or elements.absent or 0 in elements.shape:
        yield host_reader(elements.kind)
        return
    span = elements.span()
    is_whole = len(span) <= MOST_COPIED
    size = len(span) if is_whole else elements.kind.sizeof
    scratch = int(gdb.parse_and_eval(f"((void* (*)(unsigned long))malloc)({max(size, 4)})"))

    def copy(address: int) -> None:
        parameters = "void*, void*, unsigned long, int"
        call_cuda("cudaMemcpy", parameters, scratch, address, size, CUDA_MEMCPY_DEFAULT)

    def read(address: int) -> gdb.Value:
        if not is_whole:
            copy(address)
        return host_reader(elements.kind)(scratch + (address - span.start if is_whole else 0))

    call_cuda("cudaGetDevice", "void*", scratch)
    current = int(host_reader(gdb.lookup_type("int"))(scratch))
    try:
        call_cuda("cudaSetDevice", "int", elements.device or 0)
        call_cuda("cudaDeviceSynchronize", "void")
        if is_whole:
            copy(span.start)
        yield read
    finally:
        gdb.parse_and_eval(f"((void (*)(void*))free)({scratch})")
        call_cuda("cudaSetDevice", "int", current)


def values_text(elements: Elements, read: Reader) -> str:
    """Beyond gdb's `print elements`, only the ends of each axis."""
    limit = gdb.parameter("print elements")
    is_summary = bool(limit) and math.prod(elements.shape) > limit

    def block(index: tuple[int, ...]) -> str:
        if len(index) == len(elements.shape):
            return str(as_number(read(elements.address_of(index))))
        places = range(elements.shape[len(index)])
        ends = [places]
        if is_summary and len(places) > 2 * EDGE_ITEMS:
            ends = [places[:EDGE_ITEMS], places[-EDGE_ITEMS:]]
        runs = (", ".join(block((*index, i)) for i in end) for end in ends)
        return "{" + ", ..., ".join(runs) + "}"

    return block(()) if math.prod(elements.shape) > 0 else "{}"


def array_text(array: gdb.Value, read: Reader | None = None) -> str:
    elements = elements_of(array)
    heading = f"{elements.kind} {elements.shape}"
    if elements.device is not None:
        heading += f" on {device_name(elements.device)}"
    if elements.absent:
        return f"{heading}: {elements.absent}"
    if read is None and elements.is_on_gpu():
        return f"{heading}: gpu-print shows the values"
    return f"{heading} = {values_text(elements, read or host_reader(elements.kind))}"


def expression_text(expression: gdb.Value) -> str:
    return f"lazy expression {integers(expression['tree_']['whole']['extents'])}"


TEXTS: dict[str, Callable[[gdb.Value], str]] = {
    **dict.fromkeys(ARRAYS, array_text),
    **dict.fromkeys(("expression", "selected_elements"), expression_text),
    **dict.fromkeys(("shape", "strides", "axes"), lambda value: str(integers(value))),
    **dict.fromkeys(("float16", "bfloat16"), lambda value: str(widened(value))),
    "masked_elements": lambda _: "lazy selection by a mask",
    "device": lambda value: device_name(int(value["index_"])),
}


@dataclass
class Printer:
    value: gdb.Value

    def to_string(self) -> str:
        try:
            return TEXTS[class_name(self.value)](self.value)
        except (gdb.error, gdb.GdbError, OverflowError) as error:
            return f"<{error}>"  # as for a local before its declaration


class Lookup:
    name = "gpuarray"
    enabled = True

    def __call__(self, value: gdb.Value) -> Printer | None:
        name = class_name(value)
        # A value that the optimiser has split among registers has no address.
        is_readable = name in TEXTS and (name not in ARRAYS or value.address is not None)
        return Printer(value) if is_readable else None


class GpuPrint(gdb.Command):  # type: ignore[misc]
    """Print an array with its values, even if they are on a GPU.
    Usage: gpu-print ARRAY"""

    def invoke(self, argument: str, _from_terminal: bool) -> None:
        array = gdb.parse_and_eval(argument)
        with reader_of(elements_of(array)) as read:
            gdb.write(array_text(array, read) + "\n")


class Element(gdb.Function):  # type: ignore[misc]
    """One element of an array on any device. A negative index counts from the end.
    Usage: $element(ARRAY, INDEX...)"""

    def invoke(self, array: gdb.Value, *indices: gdb.Value) -> gdb.Value:
        elements = elements_of(array)
        index, shape = [int(each) for each in indices], elements.shape
        if elements.absent:
            raise gdb.GdbError(elements.absent)
        pairs = list(zip(index, shape, strict=False))
        if len(index) != len(shape) or any(not -extent <= i < extent for i, extent in pairs):
            raise gdb.GdbError(f"shape {shape} has no element {tuple(index)}")
        with reader_of(elements) as read:
            return as_number(read(elements.address_of([i % extent for i, extent in pairs])))


gdb.pretty_printers.append(Lookup())
GpuPrint("gpu-print", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
Element("element")
