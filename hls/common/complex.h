// Complex numbers. Each formula rounds in the order that the reference does.
#ifndef FALCON_COMMON_COMPLEX_H_
#define FALCON_COMMON_COMPLEX_H_

#include "common/real.h"

namespace falcon {

struct Complex {
  Real re;
  Real im;
};

inline Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
inline Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
inline Complex operator*(Complex a, Real b) { return {a.re * b, a.im * b}; }

inline Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

inline Complex negate(Complex a) { return {negate(a.re), negate(a.im)}; }
inline Complex conjugate(Complex a) { return {a.re, negate(a.im)}; }
inline Complex half(Complex a) { return {half(a.re), half(a.im)}; }
inline Real squared_magnitude(Complex a) { return a.re * a.re + a.im * a.im; }

// The reference divides by multiplying with this.
inline Complex reciprocal(Complex a) { return conjugate(a) * (1.0 / squared_magnitude(a)); }

// A multiplexer. `condition ? a : b` on structs would choose between two addresses instead.
inline Complex select(bool condition, Complex a, Complex b) {
  return {condition ? a.re : b.re, condition ? a.im : b.im};
}

struct ComplexPair {
  Complex first;
  Complex second;
};

}  // namespace falcon

#endif  // FALCON_COMMON_COMPLEX_H_
