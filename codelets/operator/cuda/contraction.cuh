// One step of sum factorization: a tensor basis applied along one line, in registers, by the
// even-odd decomposition (Solomonoff).
//
// Nodes and points are symmetric about the middle, so a basis maps even parts to even parts and
// odd to odd, and its derivative exchanges them. With the symmetric matrix S of split(), a table
// M is stored as the M' for which M = S M' S. Half of M' is zero, and is skipped.
#pragma once

namespace ss {

// Two lines that meet the same table go together, so that each entry is loaded once.
struct Pair {
  Real first, second;

  SS_METHOD Pair operator+(Pair other) const {
    return {first + other.first, second + other.second};
  }
  SS_METHOD Pair operator-(Pair other) const {
    return {first - other.first, second - other.second};
  }
  SS_METHOD Pair operator*(Real factor) const {
    return {first * factor, second * factor};
  }
};

template <int32_t N, class T = Real>
struct Line {
  T at[N];
};

template <int32_t N>
SS_INLINE Line<N, Pair> zip(const Line<N> &first, const Line<N> &second) {
  Line<N, Pair> both;
#pragma unroll
  for (int32_t i = 0; i < N; i++)
    both.at[i] = {first.at[i], second.at[i]};
  return both;
}

template <int32_t N>
SS_INLINE void unzip(const Line<N, Pair> &both, Line<N> &first, Line<N> &second) {
#pragma unroll
  for (int32_t i = 0; i < N; i++) {
    first.at[i] = both.at[i].first;
    second.at[i] = both.at[i].second;
  }
}

// Sums of mirrored entries in the first half, and their differences in the second.
template <int32_t N, class T>
SS_INLINE Line<N, T> split(const Line<N, T> &line) {
  Line<N, T> parts = line;
#pragma unroll
  for (int32_t i = 0; i < N / 2; i++) {
    parts.at[i] = line.at[i] + line.at[N - 1 - i];
    parts.at[N - 1 - i] = line.at[i] - line.at[N - 1 - i];
  }
  return parts;
}

template <class F>
struct Contraction {
  static constexpr int32_t P = F::nodes_1d, Q = points_1d;

  SS_INLINE bool is_stored(bool derivative, int32_t q, int32_t n) {
    return ((2 * q < Q) == (2 * n < P)) != derivative;
  }

  // The two tables fill each other's zeros.
  SS_INLINE Real entry(int32_t q, int32_t n) {
    return ss_tables[F::table + q * P + n];
  }

  // Adds M' or its transpose, times the parts of `line`, to `sums`.
  template <bool Derivative, bool Transposed, int32_t From, int32_t To, class T>
  SS_INLINE void accumulate(const Line<From, T> &line, Line<To, T> &sums) {
    const Line<From, T> parts = split(line);
#pragma unroll
    for (int32_t from = 0; from < From; from++)
#pragma unroll
      for (int32_t to = 0; to < To; to++) {
        const int32_t q = Transposed ? from : to, n = Transposed ? to : from;
        if (is_stored(Derivative, q, n))
          sums.at[to] = sums.at[to] + parts.at[from] * entry(q, n);
      }
  }

  template <bool Derivative, class T>
  SS_INLINE Line<Q, T> to_points(const Line<P, T> &nodal) {
    if constexpr (F::is_identity && !Derivative)
      return nodal;
    Line<Q, T> sums = {};
    accumulate<Derivative, false>(nodal, sums);
    return split(sums);
  }

  template <bool Derivative, class T>
  SS_INLINE Line<P, T> to_nodes(const Line<Q, T> &line) {
    if constexpr (F::is_identity && !Derivative)
      return line;
    Line<P, T> sums = {};
    accumulate<Derivative, true>(line, sums);
    return split(sums);
  }

  // B' values + G' derivatives.
  SS_INLINE Line<P> merge(const Line<Q> &values, const Line<Q> &derivatives) {
    Line<P> sums = {};
    if constexpr (!F::is_identity)
      accumulate<false, true>(values, sums);
    accumulate<true, true>(derivatives, sums);
    sums = split(sums);
    if constexpr (F::is_identity)
#pragma unroll
      for (int32_t n = 0; n < P; n++)
        sums.at[n] += values.at[n];
    return sums;
  }

  // The same, and B' other beside it.
  SS_INLINE Line<P> merge(const Line<Q> &values, const Line<Q> &derivatives, const Line<Q> &other,
                          Line<P> &other_nodal) {
    Line<P, Pair> both = {};
    Line<P> sums;
    accumulate<false, true>(zip(values, other), both);
    unzip(both, sums, other_nodal);
    other_nodal = split(other_nodal);
    accumulate<true, true>(derivatives, sums);
    return split(sums);
  }
};

} // namespace ss
