/* A basis applied to one cell, in plain loops and double precision. Values at the points are
 * arrays of `points` numbers, one after another. */
#ifndef SS_CODELETS_OPERATOR_TABLES_H
#define SS_CODELETS_OPERATOR_TABLES_H

#include "codelets/operator/kernel.h"

/* The doubles of `scratch` that these need. `tables` may be NULL. */
int64_t ss_tables_scratch(const ss_tables *tables);

/* One component's values or derivatives at the points. */
void ss_tables_evaluate(const ss_tables *tables, bool derivative, const double *nodal,
                        double *at_points, double *scratch);

/* Adds to nodal[n] the sum over the points of `at_points` times two numbers of function n. They
 * count through the value and then the derivative, and -1 stands for the constant 1. */
void ss_tables_integrate(const ss_tables *tables, int32_t first, int32_t second,
                         const double *at_points, double *nodal, double *scratch);

/* An operand's nodal values, component after component, to its places in `in`; and from its places
 * in `out` back to the nodes. */
void ss_operand_evaluate(const ss_kernel_operand *operand, int32_t points, const double *nodal,
                         double *in, double *scratch);
void ss_operand_integrate(const ss_kernel_operand *operand, int32_t points, const double *out,
                          double *nodal, double *scratch);

#endif
