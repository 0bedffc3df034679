// Package libm calls the C library's mathematics. PostgreSQL does, and Go's own differs from it in the last digit.
package libm

// #cgo LDFLAGS: -lm
// #include <math.h>
import "C"

// These are the C functions of the same names.
var (
	Sin   = func(x float64) float64 { return float64(C.sin(C.double(x))) }
	Cos   = func(x float64) float64 { return float64(C.cos(C.double(x))) }
	Tan   = func(x float64) float64 { return float64(C.tan(C.double(x))) }
	Asin  = func(x float64) float64 { return float64(C.asin(C.double(x))) }
	Acos  = func(x float64) float64 { return float64(C.acos(C.double(x))) }
	Atan  = func(x float64) float64 { return float64(C.atan(C.double(x))) }
	Sinh  = func(x float64) float64 { return float64(C.sinh(C.double(x))) }
	Cosh  = func(x float64) float64 { return float64(C.cosh(C.double(x))) }
	Tanh  = func(x float64) float64 { return float64(C.tanh(C.double(x))) }
	Asinh = func(x float64) float64 { return float64(C.asinh(C.double(x))) }
	Acosh = func(x float64) float64 { return float64(C.acosh(C.double(x))) }
	Atanh = func(x float64) float64 { return float64(C.atanh(C.double(x))) }
	Erf   = func(x float64) float64 { return float64(C.erf(C.double(x))) }
	Erfc  = func(x float64) float64 { return float64(C.erfc(C.double(x))) }
	Cbrt  = func(x float64) float64 { return float64(C.cbrt(C.double(x))) }
	Exp   = func(x float64) float64 { return float64(C.exp(C.double(x))) }
	Log   = func(x float64) float64 { return float64(C.log(C.double(x))) }
	Log10 = func(x float64) float64 { return float64(C.log10(C.double(x))) }
	Pow   = func(x, y float64) float64 { return float64(C.pow(C.double(x), C.double(y))) }
	Atan2 = func(x, y float64) float64 { return float64(C.atan2(C.double(x), C.double(y))) }
)
