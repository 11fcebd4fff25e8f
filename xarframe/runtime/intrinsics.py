"""What compiled code does in place of each `Primitive`, and with a `Ragged`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import builtin_registry

from xarframe.columns.ragged import Ragged


def _bit_operation(emit: Callable[[Any, Any], Any]) -> Any:
    def typed(_context: Any, word: Any) -> Any:
        return types.int64(types.int64), lambda _context, builder, _signature, args: emit(builder, args[0])

    return typed


def _stopped(_context: Any, stop: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        # An atomic load, because the optimiser would lift a plain one out of the loop.
        flag = builder.load_atomic(context.make_array(stop)(context, builder, args[0]).data, "monotonic", 8)
        return builder.icmp_signed("!=", flag, flag.type(0))

    return types.boolean(stop), emit


def _find_byte(_context: Any, data: Any, byte: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        array, (_, byte, start) = context.make_array(data)(context, builder, args[0]), args
        signature = ir.FunctionType(array.data.type, [array.data.type, byte.type, start.type])
        memchr = cgutils.get_or_insert_function(builder.module, signature, "memchr")
        found = builder.call(memchr, [builder.gep(array.data, [start]), byte, builder.sub(array.nitems, start)])
        position = builder.sub(builder.ptrtoint(found, start.type), builder.ptrtoint(array.data, start.type))
        return builder.select(cgutils.is_null(builder, found), array.nitems, position)

    return types.intp(data, types.int32, types.intp), emit


class _PrimitiveType(types.Function):  # type: ignore[misc]
    """Unlike Numba's own functions, it may be passed to a kernel. The type says all, so the value is a dummy."""


extending.register_model(_PrimitiveType)(extending.models.OpaqueModel)
extending.unbox(_PrimitiveType)(lambda _kind, value, _context: extending.NativeValue(value))


def _function_type(definition: Any) -> Any:
    intrinsic = extending.intrinsic(definition)
    return next(_PrimitiveType(kind.templates) for value, kind in builtin_registry.globals if value is intrinsic)


PRIMITIVES = {
    "find_byte": _function_type(_find_byte),
    "stopped": _function_type(_stopped),
    "popcount": _function_type(_bit_operation(lambda builder, word: builder.ctpop(word))),
    "lowest_bit": _function_type(_bit_operation(lambda builder, word: builder.cttz(word, cgutils.false_bit))),
}


class RaggedType(types.Type):  # type: ignore[misc]
    """It is laid out as a named tuple. To Numba it must not be one, or its length would be 3."""

    def __init__(self, *members: Any) -> None:
        self.as_tuple = types.NamedTuple(tuple(map(types.unliteral, members)), Ragged)
        super().__init__(f"Rows[{self.as_tuple}]")


class _RaggedModel(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: RaggedType) -> None:
        super().__init__(manager, kind, list(zip(Ragged._fields, kind.as_tuple, strict=True)))


def _typeof_ragged(rows: Ragged, context: Any) -> RaggedType:
    return RaggedType(*(extending.typeof_impl(getattr(rows, name), context) for name in Ragged._fields))


def _construct(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.return_type
    return impl_ret_borrowed(context, builder, kind, context.make_tuple(builder, kind.as_tuple, args))


def _only_for_ragged(rows: Any, implementation: Any) -> Any:
    return implementation if isinstance(rows, RaggedType) else None


def _row_at(rows: Any, row: Any) -> Any:
    def implementation(rows: Any, row: Any) -> Any:
        place = types.intp(row) + (rows.rows if row < 0 else 0)
        return rows.values[rows.offsets[place] : rows.offsets[place + 1]]

    return _only_for_ragged(rows, implementation) if isinstance(row, types.Integer) else None


def _teach_ragged() -> None:
    typeof_class = extending.typeof_impl.dispatch(type)
    extending.typeof_impl.register(type, lambda cls, context: None if cls is Ragged else typeof_class(cls, context))
    extending.typeof_impl.register(Ragged, _typeof_ragged)
    extending.register_model(RaggedType)(_RaggedModel)
    extending.unbox(RaggedType)(lambda kind, value, context: context.unbox(kind.as_tuple, value))
    extending.box(RaggedType)(lambda kind, value, context: context.box(kind.as_tuple, value))
    extending.type_callable(Ragged)(lambda _: lambda offsets, values, width: RaggedType(offsets, values, width))
    extending.lower_builtin(Ragged, types.Array, types.Array, types.Integer)(_construct)
    for name in Ragged._fields:
        extending.make_attribute_wrapper(RaggedType, name, name)
    # Inlined, since a kernel that counts no references cannot be handed an array by a call.
    inlined = {"inline": "always", "jit_options": {"_nrt": True}}
    extending.overload_method(RaggedType, "row", **inlined)(_row_at)
    extending.overload(operator.getitem, **inlined)(_row_at)
    extending.overload_attribute(RaggedType, "rows")(lambda rows: lambda rows: len(rows.offsets) - 1)
    extending.overload(len)(lambda rows: _only_for_ragged(rows, lambda rows: rows.rows))


_teach_ragged()
