/* The operations of the IR. In the comments, a, b and c are the operands in order, and "address" is a value of type
 * IR_REFERENCE, IR_BYREF or IR_INT64. */
#pragma once

#include "support/base.h"

typedef enum IrEffect {
    IR_PURE = 0,           /* may be removed when its result is unused */
    IR_WRITES = 1 << 0,    /* has an effect other than throwing */
    IR_THROWS = 1 << 1,    /* may leave through the block's region */
    IR_REMOVABLE = 1 << 2, /* may be removed when its result is unused, although it could throw */
    IR_ENDS = 1 << 3,      /* a terminator */
} IrEffect;

enum { IR_VARIADIC = -1 };

// clang-format off
/*    id                         text                  operands  effects */
#define IR_OPERATIONS(X) \
    X(MOVE,                      "move",               1, IR_PURE) /* within one IrType */ \
    /* Integers wrap, and these five also take floats. A check for zero and for overflow precedes a division. */ \
    X(ADD,                       "add",                2, IR_PURE) \
    X(SUBTRACT,                  "subtract",           2, IR_PURE) \
    X(MULTIPLY,                  "multiply",           2, IR_PURE) \
    X(DIVIDE,                    "divide",             2, IR_PURE) \
    X(REMAINDER,                 "remainder",          2, IR_PURE) \
    X(DIVIDE_UNSIGNED,           "divide.un",          2, IR_PURE) \
    X(REMAINDER_UNSIGNED,        "remainder.un",       2, IR_PURE) \
    X(MULTIPLY_HIGH,             "multiply.high",      2, IR_PURE) /* the upper half of an IR_INT64 product */ \
    X(MULTIPLY_HIGH_UNSIGNED,    "multiply.high.un",   2, IR_PURE) \
    X(AND,                       "and",                2, IR_PURE) \
    X(OR,                        "or",                 2, IR_PURE) \
    X(XOR,                       "xor",                2, IR_PURE) \
    X(SHIFT_LEFT,                "shift.left",         2, IR_PURE) /* b is an IR_INT32, taken modulo a's width */ \
    X(SHIFT_RIGHT,               "shift.right",        2, IR_PURE) \
    X(SHIFT_RIGHT_UNSIGNED,      "shift.right.un",     2, IR_PURE) \
    X(NEGATE,                    "negate",             1, IR_PURE) /* also of floats */ \
    X(CHECKED_ADD,               "add.checked",        2, IR_THROWS) /* FAULT_OVERFLOW */ \
    X(CHECKED_ADD_UNSIGNED,      "add.checked.un",     2, IR_THROWS) \
    X(CHECKED_SUBTRACT,          "subtract.checked",   2, IR_THROWS) \
    X(CHECKED_SUBTRACT_UNSIGNED, "subtract.checked.un", 2, IR_THROWS) \
    X(CHECKED_MULTIPLY,          "multiply.checked",   2, IR_THROWS) \
    X(CHECKED_MULTIPLY_UNSIGNED, "multiply.checked.un", 2, IR_THROWS) \
    X(POPULATION_COUNT,          "popcount",           1, IR_PURE) /* results have a's type; zero gives its width */ \
    X(LEADING_ZEROS,             "leading.zeros",      1, IR_PURE) \
    X(TRAILING_ZEROS,            "trailing.zeros",     1, IR_PURE) \
    X(BYTE_SWAP,                 "byte.swap",          1, IR_PURE) \
    X(SQUARE_ROOT,               "sqrt",               1, IR_PURE) \
    X(ABSOLUTE,                  "abs",                1, IR_PURE) /* of a float */ \
    X(FLOOR,                     "floor",              1, IR_PURE) \
    X(CEILING,                   "ceiling",            1, IR_PURE) \
    X(ROUND_TO_EVEN,             "round.even",         1, IR_PURE) \
    X(ROUND_TO_ZERO,             "round.zero",         1, IR_PURE) \
    X(FUSED_MULTIPLY_ADD,        "fma",                3, IR_PURE) \
    X(COMPARE,                   "compare",            2, IR_PURE) /* a `condition` b, of one type, as 0 or 1 */ \
    /* Conversions, from the operand's type to the result's. */ \
    X(NARROW,                    "narrow",             1, IR_PURE) /* an IR_INT32 cut to `scalar` and extended again */ \
    X(SIGN_EXTEND,               "extend",             1, IR_PURE) \
    X(ZERO_EXTEND,               "extend.un",          1, IR_PURE) \
    X(TRUNCATE,                  "truncate",           1, IR_PURE) \
    X(INTEGER_TO_FLOAT,          "to.float",           1, IR_PURE) \
    X(UNSIGNED_TO_FLOAT,         "to.float.un",        1, IR_PURE) \
    X(FLOAT_TO_INTEGER,          "to.integer",         1, IR_PURE) /* saturates, and NaN gives 0 */ \
    X(FLOAT_TO_UNSIGNED,         "to.integer.un",      1, IR_PURE) \
    X(FLOAT_CONVERT,             "float.convert",      1, IR_PURE) \
    X(REINTERPRET,               "reinterpret",        1, IR_PURE) /* the same bits, between types of one size */ \
    /* Memory. Storing a reference includes the write barrier, unless the instruction has IR_NO_BARRIER. */ \
    X(OFFSET,                    "offset",             2, IR_PURE) /* the IR_BYREF that is address a plus IR_INT64 b */ \
    X(LOAD,                      "load",               1, IR_PURE) /* `scalar` at address a + `offset`; not pure when volatile */ \
    X(STORE,                     "store",              2, IR_WRITES) /* b to `scalar` at address a + `offset` */ \
    X(COPY,                      "copy",               2, IR_WRITES) /* a struct of `type` to a from b: apart, or the same place */ \
    X(CLEAR,                     "clear",              1, IR_WRITES) /* a struct of `type` at a, or `offset` bytes if it has none */ \
    X(COPY_BYTES,                "copy.bytes",         3, IR_WRITES) /* memmove(a, b, IR_INT64 c) */ \
    X(FILL_BYTES,                "fill.bytes",         3, IR_WRITES) /* memset(a, b, IR_INT64 c) */ \
    X(STACK_ALLOCATE,            "stack.allocate",     1, IR_WRITES) /* IR_INT64 a bytes, not cleared, as an IR_INT64; null for 0 */ \
    X(EXCHANGE,                  "exchange",           2, IR_WRITES) /* atomics on `scalar` at a: full fences that give the old value */ \
    X(COMPARE_EXCHANGE,          "compare.exchange",   3, IR_WRITES) /* stores b if c is there */ \
    X(FETCH_ADD,                 "fetch.add",          2, IR_WRITES) \
    X(FENCE,                     "fence",              0, IR_WRITES) /* full, or only acquire and release with IR_VOLATILE */ \
    X(KEEP_ALIVE,                "keep.alive",         1, IR_WRITES) \
    X(VECTOR,                    "vector",             IR_VARIADIC, IR_WRITES) /* see ir/vector/operations.h */ \
    /* Objects. An operand called "the Type" is a HANDLE_TYPE or its lookup, and `type` says which it is. */ \
    X(CHECK,                     "check",              2, IR_THROWS) /* raises `fault` if a `condition` b */ \
    X(LOOKUP,                    "lookup",             1, IR_THROWS | IR_REMOVABLE) /* handle a, in the function's generic context */ \
    X(NEW,                       "new",                1, IR_THROWS | IR_REMOVABLE) /* a cleared object or box of the Type a; kept if it has a finalizer */ \
    X(NEW_VECTOR,                "new.vector",         2, IR_THROWS) /* of the vector Type a, with IR_INT64 length b, which it checks */ \
    X(IS_INSTANCE,               "is.instance",        2, IR_THROWS | IR_REMOVABLE) /* 1 if a is not null and casts to the Type b, else 0 */ \
    X(CHECK_CAST,                "check.cast",         2, IR_THROWS) /* throws unless a is null or casts to the Type b */ \
    X(CHECK_UNBOX,               "check.unbox",        2, IR_THROWS) /* throws unless a, not null, unboxes to the Type b */ \
    X(CHECK_ELEMENT,             "check.element",      2, IR_THROWS) /* throws unless array a, not null, can hold reference b */ \
    X(INITIALIZE,                "initialize",         1, IR_THROWS | IR_WRITES) /* runs the class constructor of the Type a, once */ \
    X(THREAD_STATICS,            "thread.statics",     1, IR_THROWS | IR_REMOVABLE) /* this thread's block for the Type a */ \
    X(TYPE_OBJECT,               "type.object",        1, IR_THROWS | IR_REMOVABLE) /* the RuntimeType of any Type a; `type` may be NULL */ \
    X(FIND_VIRTUAL,              "find.virtual",       1, IR_PURE) /* the entry in slot `offset` of a, not null, for `method` */ \
    X(FIND_DYNAMIC,              "find.dynamic",       2, IR_THROWS | IR_REMOVABLE) /* the entry on a, not null, for the Method b: an interface's or a generic virtual `method`, or any for `ldvirtftn` */ \
    /* Calls. Operands and results follow `shape`; an unwanted result is IR_NO_VALUE. */ \
    X(CALL,                      "call",               IR_VARIADIC, IR_THROWS | IR_WRITES) /* the body of `method`, with its context argument */ \
    X(CALL_INDIRECT,             "call.indirect",      IR_VARIADIC, IR_THROWS | IR_WRITES) /* the code address is an extra, last operand; `type` may name the delegate that it came from */ \
    X(CALL_HELPER,               "call.helper",        IR_VARIADIC, IR_THROWS | IR_WRITES) /* `helper`; it has no `shape` */ \
    /* Probes, which record a profile in the HANDLE_COUNTERS a. They touch nothing that the program can see. */ \
    X(COUNT,                     "count",              1, IR_WRITES) /* adds 1 to the Counter at `offset` */ \
    X(COUNT_CALL,                "count.call",         1, IR_WRITES) \
    X(COUNT_TYPE,                "count.type",         2, IR_WRITES) /* of b, which may be null, at the site at `offset` */ \
    X(COUNT_DELEGATE,            "count.delegate",     2, IR_WRITES) /* the method of b, likewise */ \
    /* Starts a handler or a filter. Gives the exception and, in a fault handler, the IR_INT64 that HELPER_RESUME needs. */ \
    X(CATCH,                     "catch",              0, IR_WRITES) \
    X(JUMP,                      "jump",               0, IR_ENDS) \
    X(BRANCH,                    "branch",             2, IR_ENDS) /* to the first successor if a `condition` b, else the second */ \
    X(SWITCH,                    "switch",             1, IR_ENDS) /* to successor IR_INT32 a, or the last when there is no such */ \
    X(RETURN,                    "return",             IR_VARIADIC, IR_ENDS) \
    X(END_FILTER,                "end.filter",         1, IR_ENDS) /* the filter accepts if IR_INT32 a is 1 */ \
    X(UNREACHABLE,               "unreachable",        0, IR_ENDS)

/*    id                  exception, made by its default constructor */
#define IR_FAULTS(X) \
    X(NULL_REFERENCE,     "System.NullReferenceException") \
    X(INDEX_OUT_OF_RANGE, "System.IndexOutOfRangeException") \
    X(ARGUMENT_OUT_OF_RANGE, "System.ArgumentOutOfRangeException") \
    X(DIVIDE_BY_ZERO,     "System.DivideByZeroException") \
    X(OVERFLOW,           "System.OverflowException") \
    X(ARITHMETIC,         "System.ArithmeticException") \
    X(ARRAY_TYPE,         "System.ArrayTypeMismatchException") \
    X(INVALID_CAST,       "System.InvalidCastException") \
    X(OUT_OF_MEMORY,      "System.OutOfMemoryException") \
    X(MISALIGNED,         "System.DataMisalignedException") \
    X(NOT_SUPPORTED,      "System.PlatformNotSupportedException")
// clang-format on

#define AS_ENUM(id, ...) IR_##id,
typedef enum IrOperation { IR_OPERATIONS(AS_ENUM) IR_OPERATION_COUNT } IrOperation;
#undef AS_ENUM

#define AS_ENUM(id, ...) FAULT_##id,
typedef enum IrFault { IR_FAULTS(AS_ENUM) IR_FAULT_COUNT } IrFault;
#undef AS_ENUM

typedef struct IrOperationInfo {
    const char *text;
    int operand_count;
    unsigned effects; /* IrEffect */
} IrOperationInfo;

extern const IrOperationInfo ir_operations[IR_OPERATION_COUNT];
