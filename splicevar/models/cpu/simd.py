"""Vectors of 16 floats for Numba kernels, which the compiler maps onto whatever registers the CPU has.

Left to itself, Numba keeps short running sums in memory, which makes the CPU engine several times slower.
Indices count elements from the start of a contiguous float32 array and are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic
"""Each function below returns a signature and the code to emit; callers leave out its first parameter."""

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT, _SHORT = ir.IntType(32), ir.IntType(16)
_INTS = ir.VectorType(_INT, LANES)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("float32x16")


_vector = VectorType()


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _vector(array, types.intp), emit


@intrinsic
def load_one(_: Any, array: Any, index: Any) -> Any:
    """One element, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, arguments), ir.FloatType().as_pointer())
        return _spread(builder, builder.load(address))

    return _vector(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _vector), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(2), _INT(1)])

    return types.void(array, types.intp), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return _vector(types.float32), lambda context, builder, signature, arguments: _spread(builder, *arguments)


@intrinsic
def add(_: Any, left: Any, right: Any) -> Any:
    return _vector(_vector, _vector), lambda context, builder, signature, arguments: builder.fadd(*arguments)


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    return _vector(_vector, _vector), lambda context, builder, signature, arguments: builder.fmul(*arguments)


@intrinsic
def magnitude(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.and_(builder.bitcast(arguments[0], _INTS), _INTS([2**31 - 1] * LANES)), _VECTOR)

    return _vector(_vector), emit


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    """Of lanes that are not negative, whose bits are in the same order as their values."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        reduce = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_INT, [_INTS]), "llvm.vector.reduce.smax.v16i32"
        )
        return builder.bitcast(builder.call(reduce, [builder.bitcast(arguments[0], _INTS)]), ir.FloatType())

    return types.float32(_vector), emit


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, total: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        prototype = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        return builder.call(cgutils.get_or_insert_function(builder.module, prototype, "llvm.fmuladd.v16f32"), arguments)

    return _vector(_vector, _vector, _vector), emit


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _vector(_vector, _vector), emit


@intrinsic
def multiply_add_pairs(_: Any, left: Any, right: Any, total: Any) -> Any:
    """Each lane of `left` and `right` holds the bits of two 16-bit integers, and each of `total` those of their sum."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shorts, wide = ir.VectorType(_SHORT, 2 * LANES), ir.VectorType(_INT, 2 * LANES)
        products = builder.mul(*(builder.sext(builder.bitcast(each, shorts), wide) for each in arguments[:2]))
        halves = (builder.shuffle_vector(products, products, _INTS(list(range(i, 2 * LANES, 2)))) for i in range(2))
        return builder.bitcast(builder.add(builder.bitcast(arguments[2], _INTS), builder.add(*halves)), _VECTOR)

    return _vector(_vector, _vector, _vector), emit


@intrinsic
def integers_to_floats(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sitofp(builder.bitcast(arguments[0], _INTS), _VECTOR)

    return _vector(_vector), emit


@intrinsic
def load_shorts(_: Any, array: Any, index: Any) -> Any:
    """What `store_shorts` stored, as floats."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(
            _address(context, builder, signature, arguments), ir.VectorType(_SHORT, LANES).as_pointer()
        )
        return builder.sitofp(builder.load(address, align=2), _VECTOR)

    return _vector(array, types.intp), emit


@intrinsic
def store_shorts(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Round to 16-bit integers, held to their range, and store them as `LANES // 2` elements."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        value, shorts = arguments[2], ir.VectorType(_SHORT, LANES)
        for comparison, limit in ((">", -32767.0), ("<", 32767.0)):
            value = builder.select(
                builder.fcmp_ordered(comparison, value, _VECTOR([limit] * LANES)), value, _VECTOR([limit] * LANES)
            )
        rint = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_VECTOR, [_VECTOR]), "llvm.rint.v16f32")
        address = builder.bitcast(_address(context, builder, signature, arguments), shorts.as_pointer())
        builder.store(builder.trunc(builder.fptosi(builder.call(rint, [value]), _INTS), shorts), address, align=2)

    return types.void(array, types.intp, _vector), emit
