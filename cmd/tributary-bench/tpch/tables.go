package tpch

import (
	"fmt"
	"slices"
	"strings"
)

// Tables lists the tables, each after those that it refers to.
var Tables = []Table{
	{"region", func(*generator) int { return len(regions) }, 1, (*generator).writeRegion},
	{"nation", func(*generator) int { return len(nations) }, 2, (*generator).writeNation},
	{"supplier", func(g *generator) int { return g.suppliers }, 3, (*generator).writeSupplier},
	{"customer", func(g *generator) int { return g.customers }, 4, (*generator).writeCustomer},
	{"part", func(g *generator) int { return g.parts }, 5, (*generator).writePart},
	{"partsupp", func(g *generator) int { return g.parts }, 6, (*generator).writeSupplies},
	{"orders", func(g *generator) int { return g.orders }, 7, (*generator).writeOrder},
	{"lineitem", func(g *generator) int { return g.orders }, 7, (*generator).writeLines},
}

const (
	suppliersPerPart = 4
	mostLines        = 7
)

func (g *generator) writeRegion(key int) {
	g.integers(key - 1)
	g.texts(regions[key-1])
	g.endRow(g.comment(31, 115))
}

func (g *generator) writeNation(key int) {
	g.integers(key - 1)
	g.texts(nations[key-1].name)
	g.integers(nations[key-1].region)
	g.endRow(g.comment(31, 114))
}

// writeAccount writes the columns that suppliers and customers share.
func (g *generator) writeAccount(kind string, key int) {
	nation := g.between(0, len(nations)-1)
	g.integers(key)
	g.texts(fmt.Sprintf("%s#%09d", kind, key), g.address())
	g.integers(nation)
	g.texts(fmt.Sprintf("%d-%d-%d-%d", nation+10, g.between(100, 999), g.between(100, 999), g.between(1000, 9999)))
	g.hundredths(g.between(-99_999, 999_999))
}

func (g *generator) writeSupplier(key int) {
	g.writeAccount("Supplier", key)
	comment := []byte(g.comment(25, 100))
	// Five suppliers in 10,000 have each verdict.
	if verdict := map[int]string{58: "Complaints", 1058: "Recommends"}[key%2000]; verdict != "" {
		const subject = "Customer "
		start := g.between(0, len(comment)-len(subject)-len(verdict))
		copy(comment[start:], subject)
		copy(comment[g.between(start+len(subject), len(comment)-len(verdict)):], verdict)
	}
	g.endRow(string(comment))
}

func (g *generator) writeCustomer(key int) {
	g.writeAccount("Customer", key)
	g.texts(g.pick(segments))
	g.endRow(g.comment(29, 116))
}

func (g *generator) writePart(key int) {
	var name []string
	for len(name) < 5 {
		if color := g.pick(colors); !slices.Contains(name, color) {
			name = append(name, color)
		}
	}
	maker := g.between(1, 5)
	g.integers(key)
	g.texts(strings.Join(name, " "), fmt.Sprintf("Manufacturer#%d", maker),
		fmt.Sprintf("Brand#%d%d", maker, g.between(1, 5)), g.pick(partTypes))
	g.integers(g.between(1, 50))
	g.texts(g.pick(containers))
	g.hundredths(retailPrice(key))
	g.endRow(g.comment(5, 22))
}

func retailPrice(part int) int { return 90_000 + part/10%20_001 + 100*(part%1000) }

// supplierOf returns a part's nth supplier. The specification's stride can come round to the same supplier
// at small scales, where it is therefore kept under a third of the suppliers.
func (g *generator) supplierOf(part, n int) int {
	stride := min(g.suppliers/suppliersPerPart+(part-1)/g.suppliers, (g.suppliers-1)/(suppliersPerPart-1))
	return (part+n*stride)%g.suppliers + 1
}

func (g *generator) writeSupplies(part int) {
	for n := range suppliersPerPart {
		g.integers(part, g.supplierOf(part, n), g.between(1, 9999))
		g.hundredths(g.between(100, 100_000))
		g.endRow(g.comment(49, 198))
	}
}

// line is the part of a line item that its order's row depends on. Money and rates are in hundredths.
type line struct{ part, quantity, price, discount, tax, shipped int }

// drawOrder returns the day of an order, and its lines appended to lines.
func (g *generator) drawOrder(lines []line) (int, []line) {
	day := g.between(0, lastDay-151)
	for range g.between(1, mostLines) {
		part, quantity := g.between(1, g.parts), g.between(1, 50)
		lines = append(lines, line{part, quantity, quantity * retailPrice(part), g.between(0, 10), g.between(0, 8), day + g.between(1, 121)})
	}
	return day, lines
}

// orderKey uses 8 of every 32 keys.
func orderKey(n int) int { return n/8*32 + n%8 }

func (l line) status() string {
	if l.shipped > currentDay {
		return "O"
	}
	return "F"
}

func (g *generator) writeOrder(n int) {
	day, lines := g.drawOrder(make([]line, 0, mostLines))
	status, total := lines[0].status(), 0
	for _, l := range lines {
		total += l.price * (100 - l.discount) / 100 * (100 + l.tax) / 100
		if l.status() != status {
			status = "P"
		}
	}
	customer := 0
	for customer%3 == 0 {
		customer = g.between(1, g.customers)
	}
	g.integers(orderKey(n), customer)
	g.texts(status)
	g.hundredths(total)
	g.texts(g.dates[day], g.pick(priorities), fmt.Sprintf("Clerk#%09d", g.between(1, g.clerks)), "0")
	g.endRow(g.comment(19, 78))
}

func (g *generator) writeLines(n int) {
	day, lines := g.drawOrder(make([]line, 0, mostLines))
	for i, l := range lines {
		received, returned := l.shipped+g.between(1, 30), "N"
		if received <= currentDay {
			returned = g.pick([]string{"R", "A"})
		}
		g.integers(orderKey(n), l.part, g.supplierOf(l.part, g.between(0, suppliersPerPart-1)), i+1)
		g.hundredths(l.quantity*100, l.price, l.discount, l.tax)
		g.texts(returned, l.status(), g.dates[l.shipped], g.dates[day+g.between(30, 90)],
			g.dates[received], g.pick(instructions), g.pick(shipModes))
		g.endRow(g.comment(10, 43))
	}
}
