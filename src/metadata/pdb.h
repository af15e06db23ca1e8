/* Source positions from a portable PDB. Input is untrusted. An open PDB never changes, and any thread may read it. */
#pragma once

#include "metadata/reader.h"
#include "metadata/tables.h"
#include "support/text.h"

typedef struct MdPdb MdPdb;

typedef struct MdSequencePoint {
    uint32_t il_offset;
    MdToken document;
    uint32_t line; /* from 1; 0 for a hidden point */
    uint32_t column;
} MdSequencePoint;

/* Borrows `file`, a .pdb, until md_pdb_close. NULL unless it is a portable PDB that was built with `image`. */
MdPdb *md_pdb_open(const MdImage *image, Bytes file);
/* The same for a file in the format of packed.h. */
MdPdb *md_pdb_open_packed(const MdImage *image, const uint8_t *packed);
/* Inflates the PDB inside `image`. NULL when there is none, or it is damaged. */
MdPdb *md_pdb_open_embedded(const MdImage *image);
void md_pdb_close(MdPdb *pdb);

typedef struct MdPointReader {
    MdReader reader;
    MdSequencePoint point; /* with the position of the last that was not hidden */
    bool has_started;
} MdPointReader;

/* A MethodDef's points, in order. */
MdPointReader md_pdb_read_points(const MdPdb *pdb, MdToken method);
bool md_pdb_next_point(MdPointReader *points, MdSequencePoint *out);
/* The last point at or before `il_offset` in a MethodDef that is not hidden, as in a stack trace. */
bool md_pdb_find_point(const MdPdb *pdb, MdToken method, uint32_t il_offset, MdSequencePoint *out);
/* Appends the path of a source file. */
void md_pdb_append_document(const MdPdb *pdb, MdToken document, Text *text);

enum { MD_LOCAL_DEBUGGER_HIDDEN = 1 };

/* A MethodDef's LocalScope rows, each after those around it. The range has the image to read them from. */
MdRange md_pdb_scopes(const MdPdb *pdb, MdToken method);
/* LocalVariable rows. */
MdRange md_pdb_variables(const MdPdb *pdb, MdToken scope);
