#include "metadata/look_up.h"

#include <string.h>

MdImage *look_up_open(Bytes file) {
    Error error;
    MdImage *image = md_open(file, &error);
    if (!image)
        fail_msg("%s", error.message);
    return image;
}

MdToken look_up_row(MdRange range, MdColumn column, const char *name) {
    MD_EACH (row, range) {
        if (!strcmp(md_get_string(range.image, row, column), name))
            return row;
    }
    fail_msg("there is no row named %s", name);
    return 0;
}

MdToken look_up_type(const MdImage *image, const char *name) {
    return look_up_row(md_all_rows(image, MD_TABLE_TYPE_DEF), MD_TYPE_DEF_NAME, name);
}

MdToken look_up_method(const MdImage *image, const char *type, const char *name) {
    return look_up_row(md_methods(image, look_up_type(image, type)), MD_METHOD_DEF_NAME, name);
}
