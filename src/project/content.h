/* The files that go beside an executable. docs/deployment.md gives the rules. */
#pragma once

#include "project/project.h"

/* Of the file in which a build records what it copied. Such a file is never content. */
#define CONTENT_RECORD_SUFFIX ".kiln-files"

typedef struct Content {
    ProjectFiles files;   /* each name is a path relative to the executable's folder, and is there once */
    const char *withheld; /* a file that the program needs, and that would break its project's build there; or NULL */
    const char *scratch;  /* a temporary folder that some of the files are in; or NULL */
    Arena arena;
} Content;

/* `folder` is the executable's, as path_resolve gives it. May start the SDK. Close the content whatever the result. */
MUST_USE bool content_open(Content *content, const Project *project, const char *folder, Error *error);
void content_close(Content *content);
