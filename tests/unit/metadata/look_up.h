/* Finds rows by name for the tests of the reader, and fails the test when there is none. */
#pragma once

#include "common/fixtures.h"
#include "metadata/tables.h"

MdImage *look_up_open(Bytes file);
MdToken look_up_row(MdRange range, MdColumn column, const char *name);
MdToken look_up_type(const MdImage *image, const char *name);
MdToken look_up_method(const MdImage *image, const char *type, const char *name);
