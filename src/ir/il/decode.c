#include "ir/il/decode.h"

#include "metadata/reader.h"

enum { TWO_BYTE_ESCAPE = 0xFE, TWO_BYTE_BASE = 0x100 };

bool il_invalid(Error *error, uint32_t offset, const char *rule) {
    error_set(error, ERROR_INVALID_PROGRAM, "Common Language Runtime detected an invalid program.");
    error_set_detail(error, "IL_%04x: %s", offset, rule);
    return false;
}

static int64_t read_operand(MdReader *reader, IlInstruction *instruction) {
    switch ((IlOperand)instruction->opcode->operand) {
    case IL_OPERAND_NONE:
        return instruction->opcode->detail;
    case IL_OPERAND_INT8:
    case IL_OPERAND_TARGET8:
        return (int8_t)md_read_u8(reader);
    case IL_OPERAND_UINT8:
        return md_read_u8(reader);
    case IL_OPERAND_UINT16:
        return md_read_u16(reader);
    case IL_OPERAND_INT32:
    case IL_OPERAND_TARGET32:
        return (int32_t)md_read_u32(reader);
    case IL_OPERAND_UINT32:
        return md_read_u32(reader);
    case IL_OPERAND_INT64:
        return (int64_t)md_read_u64(reader);
    case IL_OPERAND_TARGETS: {
        uint32_t count = md_read_u32(reader);
        instruction->switch_table = md_read_bytes(reader, (size_t)count * sizeof(int32_t)).data;
        return count;
    }
    }
    UNREACHABLE();
}

static uint32_t allowed_prefixes(IlAction action) {
    switch (action) {
    case IL_LOAD_INDIRECT:
    case IL_STORE_INDIRECT:
    case IL_LOAD_FIELD:
    case IL_STORE_FIELD:
    case IL_COPY_BLOCK:
    case IL_FILL_BLOCK:
        return IL_VOLATILE | IL_UNALIGNED;
    case IL_LOAD_STATIC:
    case IL_STORE_STATIC:
        return IL_VOLATILE;
    case IL_CALL:
    case IL_CALL_VIRTUAL:
        return IL_TAIL | IL_CONSTRAINED | IL_READONLY;
    case IL_CALL_INDIRECT:
        return IL_TAIL | IL_READONLY;
    case IL_FUNCTION:
        return IL_CONSTRAINED;
    case IL_ELEMENT_ADDRESS:
        return IL_READONLY;
    default:
        return 0;
    }
}

static bool has_one_target(const IlOpcode *opcode) {
    return opcode->operand == IL_OPERAND_TARGET8 || opcode->operand == IL_OPERAND_TARGET32;
}

static bool add_prefix(IlInstruction *instruction, Error *error) {
    int64_t operand = instruction->operand;
    IlPrefix prefix = (IlPrefix)instruction->opcode->detail;
    instruction->prefixes |= prefix;
    if (prefix == IL_CONSTRAINED)
        instruction->constraint = (MdToken)operand;
    if (prefix == IL_UNALIGNED && operand != 1 && operand != 2 && operand != 4)
        return il_invalid(error, instruction->offset, "the alignment of `unaligned.` is not 1, 2 or 4");
    return true;
}

bool il_decode(Bytes il, uint32_t offset, IlInstruction *out, Error *error) {
    MdReader reader = {.next = il.data + offset, .end = il.data + il.size};
    *out = (IlInstruction){.offset = offset};
    do {
        uint32_t code = md_read_u8(&reader);
        if (code == TWO_BYTE_ESCAPE)
            code = TWO_BYTE_BASE + md_read_u8(&reader);
        if (code >= IL_OPCODE_LIMIT)
            return il_invalid(error, offset, "the opcode is undefined");
        out->opcode = &il_opcodes[code];
        out->action = out->opcode->action;
        out->operand = read_operand(&reader, out);
        if (reader.failed)
            return il_invalid(error, offset, "the instruction runs past the end of the method");
        if (out->action == IL_PREFIX && !add_prefix(out, error))
            return false;
    } while (out->action == IL_PREFIX);

    out->next = (uint32_t)(reader.next - il.data);
    if (has_one_target(out->opcode))
        out->operand += out->next;
    if (out->prefixes && (out->prefixes & ~allowed_prefixes(out->action)))
        return il_invalid(error, offset, "the prefix does not apply to the instruction after it");
    return true;
}

uint32_t il_target_count(const IlInstruction *instruction) {
    return instruction->action == IL_SWITCH ? (uint32_t)instruction->operand : has_one_target(instruction->opcode);
}

int64_t il_target(const IlInstruction *instruction, uint32_t index) {
    if (instruction->action != IL_SWITCH)
        return instruction->operand;
    MdReader reader = md_reader((Bytes){instruction->switch_table + index * sizeof(int32_t), sizeof(int32_t)});
    return (int64_t)instruction->next + (int32_t)md_read_u32(&reader);
}

bool il_falls_through(IlAction action) {
    switch (action) {
    case IL_BRANCH:
    case IL_LEAVE:
    case IL_RETURN:
    case IL_JUMP_TO_METHOD:
    case IL_THROW:
    case IL_RETHROW:
    case IL_END_FINALLY:
    case IL_END_FILTER:
        return false;
    default:
        return true;
    }
}

bool il_ends_block(IlAction action) {
    return action == IL_BRANCH_ON_VALUE || action == IL_BRANCH_COMPARING || action == IL_SWITCH ||
           !il_falls_through(action);
}
