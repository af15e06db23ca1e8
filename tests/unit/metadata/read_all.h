/* Calls every accessor on a file that may be damaged, and fails the test if a result lies outside it. */
#pragma once

#include "metadata/pdb.h"

/* Returns whether the file opened. */
bool read_all_of_assembly(Bytes file);
/* Closes `pdb`, which may be NULL. */
void read_all_of_pdb(const MdImage *image, MdPdb *pdb);
