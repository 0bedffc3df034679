package tpch

import (
	"io"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"time"
)

// Table is one of the eight tables.
type Table struct {
	Name string
	// write is called for each key from 1 to keys. Tables with the same seed draw the same numbers for a key.
	keys  func(*generator) int
	seed  uint64
	write func(g *generator, key int)
}

// Path returns the name of the table's CSV file in a folder that Write filled.
func (t Table) Path(dir string) string { return filepath.Join(dir, t.Name+".csv") }

func (t Table) writeCSV(w io.Writer, scale float64) error {
	g := newGenerator(scale)
	for key, last := 1, t.keys(g); key <= last; key++ {
		g.random.Seed(t.seed, uint64(key)*0x9e3779b97f4a7c15)
		t.write(g, key)
		if len(g.csv) > 1<<16 || key == last {
			if _, err := w.Write(g.csv); err != nil {
				return err
			}
			g.csv = g.csv[:0]
		}
	}
	return nil
}

// Days count from 1992-01-01.
const (
	currentDay = 1263 // 1995-06-17
	lastDay    = 2556 // 1998-12-31
)

// generator draws values, and gathers them as CSV.
type generator struct {
	suppliers, customers, parts, orders, clerks int

	random rand.PCG
	prose  string
	dates  [lastDay + 1]string
	csv    []byte
}

func newGenerator(scale float64) *generator {
	scaled := func(n float64) int { return int(n*scale + 0.5) }
	g := &generator{suppliers: scaled(10_000), customers: scaled(150_000), parts: scaled(200_000),
		orders: scaled(1_500_000), clerks: scaled(1000), prose: prose()}
	for day := range g.dates {
		g.dates[day] = time.Date(1992, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	return g
}

// between draws a number from low to high, both included.
func (g *generator) between(low, high int) int {
	return low + int((g.random.Uint64()>>32)*uint64(high-low+1)>>32)
}

func (g *generator) pick(list []string) string { return list[g.between(0, len(list)-1)] }

func (g *generator) comment(shortest, longest int) string {
	start := g.between(0, len(g.prose)-longest)
	return g.prose[start : start+g.between(shortest, longest)]
}

func (g *generator) address() string {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ ."
	address := make([]byte, g.between(10, 40))
	for i := range address {
		address[i] = alphabet[g.between(0, len(alphabet)-1)]
	}
	return string(address)
}

func (g *generator) texts(values ...string) {
	for _, value := range values {
		g.csv = append(append(g.csv, value...), ',')
	}
}

func (g *generator) integers(values ...int) {
	for _, value := range values {
		g.csv = append(strconv.AppendInt(g.csv, int64(value), 10), ',')
	}
}

func (g *generator) hundredths(values ...int) {
	for _, value := range values {
		if value < 0 {
			g.csv, value = append(g.csv, '-'), -value
		}
		g.csv = append(strconv.AppendInt(g.csv, int64(value/100), 10), '.', byte('0'+value/10%10), byte('0'+value%10), ',')
	}
}

// endRow writes the last column, which in every table is a comment.
func (g *generator) endRow(comment string) { g.csv = append(append(g.csv, comment...), '\n') }
