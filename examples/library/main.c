/* Calls the C# of Words.cs. In this folder:
 *
 *     kiln build Words.cs --lib shared
 *     cc main.c -L. -lWords -Wl,-rpath,'$ORIGIN' -o words
 *     ./words "to be or not to be"
 */
#include "libWords.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    uint8_t *text = (uint8_t *)(count > 1 ? arguments[1] : "");
    Words_Summary summary = words_summarise(text);
    printf("%d words, %d distinct, %.2f letters long\n", summary.Words, summary.DistinctWords, summary.MeanLength);
    char *commonest = (char *)words_commonest(text);
    printf("commonest: %s\n", commonest ? commonest : "none");
    free(commonest);
    return 0;
}
