// Vectors and matrices of two to four numbers.
#pragma once

#include <cmath>

#include "basics.hpp"

namespace sdkde::detail {

/// Arithmetic goes element by element.
template <int N>
struct Small {
  double values[N] = {};  // NOLINT(modernize-avoid-c-arrays): it takes a signed index

  static Small all(double value) {
    return Small().with({}, [value](double, double) { return value; });
  }

  double& operator[](Index i) { return values[i]; }
  double operator[](Index i) const { return values[i]; }
  bool operator==(const Small&) const = default;

  Small operator+(const Small& b) const {
    return with(b, [](double x, double y) { return x + y; });
  }
  Small operator-(const Small& b) const {
    return with(b, [](double x, double y) { return x - y; });
  }
  Small operator*(const Small& b) const {
    return with(b, [](double x, double y) { return x * y; });
  }
  Small operator*(double c) const { return *this * all(c); }
  Small operator/(double c) const {
    return with(all(c), [](double x, double y) { return x / y; });
  }
  Small& operator+=(const Small& b) { return *this = *this + b; }
  Small min(const Small& b) const {
    return with(b, [](double x, double y) { return y < x ? y : x; });
  }
  Small max(const Small& b) const {
    return with(b, [](double x, double y) { return y > x ? y : x; });
  }

  double dot(const Small& b) const {
    double sum = values[0] * b[0];
    SDKDE_UNROLL
    for (int i = 1; i < N; ++i) sum += values[i] * b[i];
    return sum;
  }
  double norm() const { return std::sqrt(dot(*this)); }

 private:
  template <class Operation>
  SDKDE_INLINE Small with(const Small& b, Operation operation) const {
    Small result;
    SDKDE_UNROLL
    for (int i = 0; i < N; ++i) result[i] = operation(values[i], b[i]);
    return result;
  }
};

using Vector2 = Small<2>;
using Vector3 = Small<3>;

/// The matrix with the rows (a, b) and (c, d). It starts as the identity.
struct Matrix2 {
  double a = 1;
  double b = 0;
  double c = 0;
  double d = 1;

  static Matrix2 zero() { return {0, 0, 0, 0}; }
  static Matrix2 outer(const Vector2& u, const Vector2& v) {
    return {u[0] * v[0], u[0] * v[1], u[1] * v[0], u[1] * v[1]};
  }
  /// A 2 × 2 matrix, or a 1 × 1 one in the corner of the identity.
  static Matrix2 padded(const MatrixXd& m) {
    return m.rows() == 1 ? Matrix2{m(0, 0)} : Matrix2{m(0, 0), m(0, 1), m(1, 0), m(1, 1)};
  }

  MatrixXd corner(Index size) const {
    MatrixXd m(size, size);
    for (Index j = 0; j < size; ++j) {
      for (Index i = 0; i < size; ++i) m(i, j) = i == 0 ? (j == 0 ? a : b) : (j == 0 ? c : d);
    }
    return m;
  }

  double trace() const { return a + d; }
  double determinant() const { return a * d - b * c; }
  Matrix2 transposed() const { return {a, c, b, d}; }
  Matrix2 inverse() const { return Matrix2{d, -b, -c, a} * (1 / determinant()); }
  Matrix2 operator+(const Matrix2& m) const { return {a + m.a, b + m.b, c + m.c, d + m.d}; }
  Matrix2 operator-(const Matrix2& m) const { return *this + m * -1; }
  Matrix2 operator*(double s) const { return {a * s, b * s, c * s, d * s}; }
  Vector2 operator*(const Vector2& v) const { return {a * v[0] + b * v[1], c * v[0] + d * v[1]}; }
  Matrix2 operator*(const Matrix2& m) const {
    return {a * m.a + b * m.c, a * m.b + b * m.d, c * m.a + d * m.c, c * m.b + d * m.d};
  }
};

}  // namespace sdkde::detail
