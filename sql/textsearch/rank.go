package textsearch

import (
	"bytes"
	"context"
	"math"
	"slices"
)

// Ranking says how a match is scored. Its arithmetic rounds to 32 bits at the steps where PostgreSQL's does, so that ties are the same.
type Ranking struct {
	// Worth has the value of each Weight.
	Worth [4]float32
	// Normalization is a set of the bits below.
	Normalization int
}

// DefaultWorth is that of the weights D to A.
var DefaultWorth = [4]float32{0.1, 0.2, 0.4, 1}

// Each bit divides a rank by something.
const (
	byLogLength = 1 << iota
	byLength
	byCoverDistance
	byLexemes
	byLogLexemes
	byItselfPlusOne
)

// words counts those of the document.
func (v Vector) words() (n int) {
	for i := range v.Len() {
		_, positions := v.at(i)
		n += max(1, positions.len())
	}
	return n
}

func log2(n int) float64 { return math.Log(float64(n)) / math.Log(2) }

// Rank scores a document by how often the query's words occur, or if all are required by how near they are.
func (r Ranking) Rank(ctx context.Context, v Vector, q *Query) (float32, error) {
	if v.Len() == 0 || q == nil {
		return 0, nil
	}
	operands := slices.SortedStableFunc(q.Operands(), func(a, b *Query) int { return bytes.Compare(a.Lexeme, b.Lexeme) })
	operands = slices.CompactFunc(operands, func(a, b *Query) bool { return bytes.Equal(a.Lexeme, b.Lexeme) })
	var rank float32
	if (q.Op == And || q.Op == Phrase) && len(operands) > 1 {
		rank = r.byProximity(ctx, v, operands)
	} else {
		rank = r.byFrequency(v, operands)
	}
	if r.Normalization&byLogLength != 0 {
		rank = float32(float64(rank) / log2(v.words()+1))
	}
	if r.Normalization&byLength != 0 {
		rank /= float32(v.words())
	}
	if r.Normalization&byLexemes != 0 {
		rank /= float32(v.Len())
	}
	if r.Normalization&byLogLexemes != 0 {
		rank = float32(float64(rank) / log2(v.Len()+1))
	}
	if r.Normalization&byItselfPlusOne != 0 {
		rank /= rank + 1
	}
	return rank, context.Cause(ctx)
}

// unplaced stands in for the positions of a lexeme that has none.
var unplaced = packedPositions(order.AppendUint16(nil, MaxPlace))

func orUnplaced(positions packedPositions) packedPositions {
	if len(positions) == 0 {
		return unplaced
	}
	return positions
}

// byFrequency counts the nth occurrence of a word for 1/n² of its worth, except that the weightiest counts in full.
func (r Ranking) byFrequency(v Vector, operands []*Query) (rank float32) {
	const seriesLimit = 1.64493406685 // the sum of 1/n²
	for _, operand := range operands {
		for _, positions := range v.matching(operand) {
			positions = orUnplaced(positions)
			sum, best, bestShare := float32(0), float32(-1), float32(0)
			for k := range positions.len() {
				worth := r.Worth[positions.at(k).Weight()]
				share := worth / float32((k+1)*(k+1))
				if sum += share; worth > best {
					best, bestShare = worth, share
				}
			}
			rank = float32(float64(rank) + float64(best+sum-bestShare)/seriesLimit)
		}
	}
	return rank / float32(len(operands))
}

func nearness(distance int) float32 {
	if distance > 100 {
		return 1e-30
	}
	return float32(1 / (1.005 + float64(0.05*math.Exp(float64(distance)/1.5-2))))
}

// byProximity takes each pair of occurrences of two words as independent evidence.
func (r Ranking) byProximity(ctx context.Context, v Vector, operands []*Query) float32 {
	rank := float32(-1)
	var earlier []packedPositions
	for _, operand := range operands {
		var last packedPositions
		for _, last = range v.matching(operand) {
			for k := 0; k < len(earlier) && ctx.Err() == nil; k++ {
				rank = r.addPairs(rank, last, earlier[k])
			}
		}
		if last != nil {
			earlier = append(earlier, last)
		}
	}
	if rank < 0 {
		return 1e-20
	}
	return rank
}

func (r Ranking) addPairs(rank float32, a, b packedPositions) float32 {
	placed := len(a) > 0 && len(b) > 0
	a, b = orUnplaced(a), orUnplaced(b)
	for i := range a.len() {
		for k := range b.len() {
			p, q := a.at(i), b.at(k)
			distance := max(p.Place()-q.Place(), q.Place()-p.Place())
			if distance == 0 && placed {
				continue
			} else if distance == 0 {
				distance = MaxDistance
			}
			evidence := float32(math.Sqrt(float64(r.Worth[p.Weight()] * r.Worth[q.Weight()] * nearness(distance))))
			if rank < 0 {
				rank = evidence
			} else {
				rank = float32(1 - float64((1-float64(rank))*(1-float64(evidence))))
			}
		}
	}
	return rank
}
