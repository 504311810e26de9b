/* The fuzzers' seeds that are text. Each is valid. */
#ifndef TESTS_FUZZ_TEXTS_H
#define TESTS_FUZZ_TEXTS_H

#define BANNER "%%MatrixMarket matrix "

static const struct {
  const char *target, *text;
} texts[] = {
    {"market", BANNER "coordinate real general\n% note\n3 4 5\n1 1 1.5e3\n2 1 -.5D+03\n"
                      "3 4 0x1.8p3\n2.0e+00 2 1.5-100\n1 3 9007199254740993.00000000000000001\n"},
    {"market", "\357\273\277" BANNER "COORDINATE integer symmetric\r\n\r\n2 2 2\r\n"
               "1\t2\t4294967296\r\n2 2 0"},
    {"market", BANNER "coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 (1.5Q0, 2E 05)\n"},
    {"market", BANNER "coordinate pattern skew-symmetric\r3 3 2\r2 1\r3 1 # note\r"},
    {"market",
     BANNER "coordinate complex symmetric\n123456789 123456789 4\n1 1 -0 1e22\n"
            "123456789 1 0.000123456789012345678 -1.5E-07\n 3  2  16777217 .5 \n1 1 1 1\n"},
    {"market", BANNER "coordinate real general\n5 5 0\n"},
    {"market", BANNER "array real symmetric\n2 2\n1\n0\n4.9e-324\n"},
    {"market", BANNER "array complex skew-symmetric\n3 3\n1 2\n3 4\n5 6\n"},
    {"boeing", "title\n4 1 1 1 1\nRUA 2 2 3 0\n(3I3) (3I1) (1P,3D10.3) (2F6.2)\nFGX 1\n"
               "  1  3  4\n122\n 1.000D+00-2.500D-01 3.000+100\n  1.50   250\n"},
    {"boeing", "title\n6 1 1 1 3\nRSA 2 2 2\n(3I2) (2I2) (2(1X,ES12.4E2)) (-1P2G8.1)\nM 1 1\n"
               " 1 2 3\n 1 2\n   1.0000E+00   2.0000E+00\n 1 2\n 2\n     7.0\n"},
    {"boeing", "title\n4 1 1 2\ncha 2 2 2 0\n(40i2) (40i2) (2e9.2)\n 1 3 3\n 1 2\n"
               " 1.00e+00 0.00e+00\n 2.00e+00-1.00e+00\n"},
    {"boeing", "title\r\n2 1 1 0\r\nPZA 3 3 2\r\n(4I2) (2I2)\r\n 1 3 3 3\r\n 2 3\r\n"},
    {"boeing",
     "title\n3 1 1 1\nira 2 1 2 0\n(2I2) (2I2) (2I11)\n 1 3\n 1 2\n 4294967296         -7"},
    {"boeing", "title\nrhsrd case 1   c 2 1 4\n(4E9.2)\n 1.00E 00-2.00E-01 3.00E 00 4.00E+00\n"},
    {"boeing", "\n\nrhsrs r 3 2 2\n(3I2) (2I2) (2F4.1)\n\n 1 2 3\n 3 1\n 1.5 2.5\n"},
    {"vector", "# a column\n1\n-2.5e-3\n\n0x1p-2\n1.0D0\n"},
    {"vector", "Loads\n\"a, N\",b\r\n1,\"2.5\"\r\n,\r\n3e0, 4\r\n"},
    {"vector", ";a;b\n;1,5;2,0e0j\n"},
    {"vector", "a\tb\n1,250\t-2,5E-1 # note\n"},
    {"vector", " (1.5e+00+-2e-01j)  (3,4) 1.5E 03\n"},
    {"vector", BANNER "array real general\n2 2\n1\n2\n3\n4\n"},
    {"vector", BANNER "array complex hermitian\n2 2\n1 0\n(2,3)\n4 0\n"},
    {"vector", BANNER "coordinate real skew-symmetric\n3 3 2\n2 1 1e38\n2 1 2\n"},
    {"vector", "%%MatrixMarket vector coordinate real general\n4 2\n1 1.5\n4 2.5\n"},
    {"options", "method=cg precond=amg,rtol=1e-8\t--restart=20 blocks=auto atol=0x1p-30"},
    {"options", "solve\na.mtx\n--rhs=-\n--out=x.mtx.gz\n--scalar=c32\n--json\n--method=lu"},
    {"options", "pde\nbox:4\n--problem=elasticity\n--degree=3\n--subdivide=1\n"
                "--dirichlet=left:0,free,1\n--pressure=top:0.1\n--material=1,0.3\n--flux=2:1"},
    {"options", "--monitor\ninfo\n--device=cpu\n--"},
    {"options", "trace\nsolve\nlap2d:3\n--trace-window=factor"},
    {"options", "--version"},
};

#endif
