/* Limits that the submit functions and both kinds of kernel share. */
#ifndef SS_CODELETS_VECTOR_TERMS_H
#define SS_CODELETS_VECTOR_TERMS_H

/* The vectors that one task combines, or takes dot products with. */
enum { SS_MOST_TERMS = 8 };

#endif
