package numberfuncs

import (
	"math"

	"github.com/tributarydb/tributary/sql/internal/libm"
)

// Each function of degrees is scaled by its own value at an angle where that should be exact, and so is.

func sinOf(degrees float64) float64     { return libm.Sin(degrees * radiansPerDegree) }
func versineOf(degrees float64) float64 { return 1 - libm.Cos(degrees*radiansPerDegree) }

// firstQuadrant returns the sine of x and the cosine of x, which is from 0 to 90.
func firstQuadrant(x float64) (sin, cos float64) {
	smallSin := func(x float64) float64 { return sinOf(x) / sinOf(30) / 2 }
	smallCos := func(x float64) float64 { return 1 - versineOf(x)/versineOf(60)/2 }
	sin, cos = smallSin(x), smallCos(x)
	if x > 30 {
		sin = smallCos(90 - x)
	}
	if x > 60 {
		cos = smallSin(90 - x)
	}
	return sin, cos
}

func sinCosDegrees(x float64) (sin, cos float64) {
	sinSign, cosSign := 1.0, 1.0
	if x = math.Mod(x, 360); x < 0 {
		x, sinSign = -x, -1
	}
	if x > 180 {
		x, sinSign = 360-x, -sinSign
	}
	if x > 90 {
		x, cosSign = 180-x, -1
	}
	sin, cos = firstQuadrant(x)
	return sinSign * sin, cosSign * cos
}

func sinDegrees(x float64) float64 { sin, _ := sinCosDegrees(x); return sin }
func cosDegrees(x float64) float64 { _, cos := sinCosDegrees(x); return cos }

func ratioInDegrees(above, below func(float64) float64, x float64) float64 {
	if ratio := above(x) / below(x) / (above(45) / below(45)); ratio != 0 {
		return ratio
	}
	return 0 // never negative
}

func inDegrees(angle float64) float64 { return angle / libm.Atan(1) * 45 }

func asinDegrees(x float64) float64 {
	if math.Abs(x) > 0.5 {
		return math.Copysign(90-acosDegrees(math.Abs(x)), x)
	}
	return libm.Asin(x) / libm.Asin(0.5) * 30
}

func acosDegrees(x float64) float64 {
	if x > 0.5 {
		return libm.Acos(x) / libm.Acos(0.5) * 60
	}
	return 90 - asinDegrees(x)
}
