"""A numba type for eight numbers that are computed side by side, in one vector register.

numba vectorises only innermost loops, and ours run over a handful of states or groups. With this
type a kernel reads as if it worked on one trial, and works on eight. LLVM splits the vector on
processors with narrower registers.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import (
    lower_builtin,
    lower_cast,
    models,
    register_model,
    type_callable,
)
from numba.np.arrayobj import populate_array

from . import kernel

intrinsic: Any = extending.intrinsic  # its callers leave out the first argument
WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _Lanes(types.Type):
    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        return self if other == types.float64 else None  # so that a sum can start from 0.0


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@lower_cast(types.Float, _Lanes)
def _repeat(context: Any, builder: Any, source: Any, target: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _on_lanes(instruction: Any) -> Any:
    """numba's code generator for an LLVM `instruction`. A single number counts for every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return instruction(builder, *(context.cast(builder, *pair, _LANES) for pair in pairs))

    return generate


def _define(function: Any, instruction: Any) -> None:
    """Let a `function` of two numbers take lanes for either or both."""
    type_callable(function)(lambda _: lambda a, b: _LANES if _LANES in (a, b) else None)
    for kinds in [(_Lanes, _Lanes), (_Lanes, types.Float), (types.Float, _Lanes)]:
        lower_builtin(function, *kinds)(_on_lanes(instruction))


def _if_above(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _function in getattr(operator, _name), getattr(operator, f"i{_name}"):
        _define(_function, getattr(ir.IRBuilder, _code))
_define(max, lambda builder, a, b: _if_above(builder, a, b, a, b))


@intrinsic
def if_above(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """``then if a > b else otherwise``, in each lane."""
    return _LANES(a, b, then, otherwise), _on_lanes(_if_above)


@intrinsic
def in_lanes(_: Any, table: Any) -> Any:
    """A view of a `padded` table, in which each element is `WIDTH` neighbours in a row."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        old = context.make_array(table)(context, builder, values[0])
        new = context.make_array(signature.return_type)(context, builder)
        rows, columns = (builder.extract_value(old.shape, axis) for axis in (0, 1))
        size = rows.type(8 * WIDTH)
        shape = [rows, builder.udiv(columns, rows.type(WIDTH))]
        strides = [builder.extract_value(old.strides, 0), size]
        data = builder.bitcast(old.data, new.data.type)
        populate_array(new, data, shape, strides, size, old.meminfo)
        context.nrt.incref(builder, table, values[0])
        return new._getvalue()

    return types.Array(_LANES, 2, "C", aligned=False)(table), generate


@kernel
def padded(rows: int, columns: int) -> np.ndarray:
    """Zeros, with the columns rounded up to whole lanes, and each lane on one cache line."""
    columns += -columns % WIDTH
    spare = np.zeros(rows * columns + WIDTH)
    first = -np.int64(spare.ctypes.data // 8) % WIDTH
    return spare[first : first + rows * columns].reshape(rows, columns)


@kernel(fastmath={"reassoc"})
def sum_of(table: np.ndarray, row: int, column: int) -> float:
    """The sum over the lanes of ``in_lanes(table)[row, column]``."""
    total = 0.0
    for lane in range(WIDTH):
        total += table[row, column * WIDTH + lane]
    return total
